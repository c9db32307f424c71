package edgetongue.core

import org.json.JSONArray
import org.json.JSONObject

private const val FORMAT_VERSION = 2

/** model.json. */
class ModelInfo internal constructor(json: JSONObject) {
    init {
        check(json.getInt("format_version") <= FORMAT_VERSION) {
            "This bundle is newer than this kit. Use the kit that came with it."
        }
    }

    val target: String = json.getString("target")
    val model: String = json.getString("model")
    val precision: String = json.getString("precision")
    val labels: List<String> = json.getJSONArray("labels").each(JSONArray::getString)
    val attributes: List<String> = json.getJSONArray("attributes").each(JSONArray::getString)

    /** A bundle of release 0.2.0 or earlier has one. */
    val tasks: List<Task> = json.optJSONArray("tasks")?.each(JSONArray::getJSONObject)?.map {
        Task(it.getString("name"), it.getJSONArray("labels").each(JSONArray::getString))
    } ?: listOf(Task("label", labels))

    /** The Chinese for those names of tasks, classes and attributes that the run gave one. */
    val chinese: Map<String, String> = json.optJSONObject("chinese")?.strings().orEmpty()

    /** What the model was trained for: `any` camera, or a `fixed` one in its own light. */
    val camera: String = json.optString("camera", "fixed")
    val decodeSize: Int = json.getInt("decode_size")

    /** `synthetic demo` for a model trained on drawn tongues. Show it with every result. */
    val note: String = json.getString("note")
    val notice: String = json.getString("notice")

    internal val file: String = json.getString("file")
    internal val cropSize: Int = json.getInt("crop_size")
    internal val stateSize: Int = json.optInt("state_size")
    internal val hasSure = json.getInt("format_version") > 1
    internal val outcomes: Map<Int, Outcome> =
        json.getJSONArray("statuses").each(JSONArray::getJSONObject).associate { outcome ->
            val status = Status.valueOf(outcome.getString("status").uppercase())
            outcome.getInt("code") to Outcome(status, outcome.getJSONObject("message").strings())
        }
}

data class Task(val name: String, val labels: List<String>)

internal class Outcome(val status: Status, val advice: Map<String, String>)

internal fun <T> JSONArray.each(get: JSONArray.(Int) -> T): List<T> = List(length()) { get(this, it) }

private fun JSONObject.strings() = keys().asSequence().associateWith(::getString)
