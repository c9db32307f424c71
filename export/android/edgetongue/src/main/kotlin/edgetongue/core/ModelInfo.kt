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
    val decodeSize: Int = json.getInt("decode_size")

    /** `synthetic demo` for a model trained on drawn tongues. Show it with every result. */
    val note: String = json.getString("note")
    val notice: String = json.getString("notice")

    internal val file: String = json.getString("file")
    internal val cropSize: Int = json.getInt("crop_size")
    internal val outcomes: Map<Int, Outcome> =
        json.getJSONArray("statuses").each(JSONArray::getJSONObject).associate { outcome ->
            val status = Status.valueOf(outcome.getString("status").uppercase())
            val message = outcome.getJSONObject("message")
            val advice = message.keys().asSequence().associateWith(message::getString)
            outcome.getInt("code") to Outcome(status, advice)
        }
}

internal class Outcome(val status: Status, val advice: Map<String, String>)

internal fun <T> JSONArray.each(get: JSONArray.(Int) -> T): List<T> = List(length()) { get(this, it) }

internal fun BundleFiles.bytes(name: String): ByteArray = open(name).use { it.readBytes() }

internal fun BundleFiles.json(name: String) = JSONObject(bytes(name).decodeToString())
