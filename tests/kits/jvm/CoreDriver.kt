// CoreDriver BUNDLE PHOTOS FRAMES: prints what the core gives, with no Android on the class path.
// See runtimes.py.
@file:JvmName("CoreDriver")

import edgetongue.core.Box
import edgetongue.core.DamagedBundle
import edgetongue.core.FramePrediction
import edgetongue.core.Pixels
import edgetongue.core.Prediction
import edgetongue.core.Predictor
import edgetongue.core.SelfTestFailed
import edgetongue.core.VerifiedFolder
import java.io.File
import org.json.JSONArray
import org.json.JSONObject

private fun Box?.toJson() = this?.run { JSONArray(listOf(x0, y0, x1, y1)) } ?: JSONObject.NULL

private fun answer(label: String?, probabilities: Map<String, Float>, sure: Boolean?) = JSONObject()
    .put("label", label ?: JSONObject.NULL)
    .put("probabilities", JSONObject(probabilities))
    .put("sure", sure ?: JSONObject.NULL)

fun Prediction.toJson(): JSONObject = answer(label, probabilities, sure)
    .put("status", status.name.lowercase())
    .put("tasks", JSONObject(tasks.mapValues { (_, it) -> answer(it.label, it.probabilities, it.sure) }))
    .put("attributes", JSONObject(attributes))
    .put("box", box.toJson())
    .put("message", message)

fun FramePrediction.toJson(): JSONObject {
    val summary = mask?.run { JSONObject().put("size", size).put("window", window.toJson()).put("sum", values.sum()) }
    return prediction.toJson().put("steady", steady).put("mask", summary ?: JSONObject.NULL)
}

private fun pictures(folder: String): Sequence<Pixels> {
    val index = JSONArray(if (folder.isEmpty()) "[]" else File(folder, "pictures.json").readText())
    return List(index.length(), index::getJSONObject).asSequence().map {
        Pixels(File(folder, it.getString("file")).readBytes(), it.getInt("width"), it.getInt("height"))
    }
}

private fun streaming(predictor: Predictor, picture: Pixels, frames: String): JSONObject = try {
    val (stream, other) = predictor.stream() to predictor.stream()
    val results = pictures(frames).map { stream.push(it)!!.toJson() }.toList()
    var dropped = false
    other.push { picture.also { dropped = other.push(picture) == null } }
    val steady = JSONArray(List(2) { other.push(picture)!!.steady })
        .put(other.push { picture.also { other.reset() } }?.steady ?: JSONObject.NULL)
        .put(other.push(picture)!!.steady)
    JSONObject().put("frames", JSONArray(results)).put("dropped", dropped).put("steady", steady)
} catch (error: IllegalStateException) {
    JSONObject().put("error", error.message)
}

fun main(arguments: Array<String>) {
    val (bundle, photos, frames) = arguments
    val report = JSONObject()
    try {
        Predictor(VerifiedFolder(File(bundle))).use { predictor ->
            report.put("answers", JSONArray(pictures(photos).map { predictor.predict(it).toJson() }.toList()))
            val rgb = File(bundle, "selftest/0.rgb").readBytes()
            report.put("stream", streaming(predictor, Pixels(rgb, 640, 480), frames))
            val asked = JSONArray()
            val halved = predictor.predict { side -> Pixels(rgb, 640, 480, 1280, 960).also { asked.put(side) } }
            report.put("halved", halved.toJson().put("asked", asked))
            report.put("chinese", JSONObject(predictor.info.chinese))
            report.put("vectors", predictor.selfTest())
            report.put("benchmark", JSONObject(predictor.benchmark(4)))
        }
    } catch (failure: SelfTestFailed) {
        report.put("error", failure.message)
    } catch (failure: DamagedBundle) {
        report.put("error", failure.message)
    }
    System.out.write(report.toString().toByteArray())
    System.out.flush()
}
