import android.app.Activity
import android.app.Application
import android.content.Intent
import android.content.res.AssetManager
import android.graphics.Bitmap
import android.graphics.BitmapFactory
import android.graphics.Color
import android.net.Uri
import android.os.Looper
import android.view.ViewGroup
import android.widget.Button
import android.widget.TextView
import edgetongue.android.EdgeTongue
import edgetongue.android.decode
import edgetongue.android.decodeBeforeAndroid9
import edgetongue.android.decodeInStrips
import edgetongue.android.push
import edgetongue.android.yuvFrame
import edgetongue.core.DamagedBundle
import edgetongue.core.Pixels
import edgetongue.core.Prediction
import edgetongue.sample.MainActivity
import java.io.File
import kotlin.math.abs
import kotlinx.coroutines.runBlocking
import org.json.JSONArray
import org.json.JSONObject
import org.junit.Test
import org.junit.runner.RunWith
import org.robolectric.Robolectric
import org.robolectric.RobolectricTestRunner
import org.robolectric.RuntimeEnvironment
import org.robolectric.Shadows.shadowOf
import org.robolectric.annotation.Config
import org.robolectric.annotation.GraphicsMode

/** Runs the Android layer on Android's own image decoders, and writes what it gave into `out`. */
@RunWith(RobolectricTestRunner::class)
@Config(sdk = [35], manifest = Config.NONE, shadows = [RegionDecoder::class])
@GraphicsMode(GraphicsMode.Mode.NATIVE)
open class AndroidAnswers {
    protected val out = File(System.getProperty("out")!!)
    protected val photos = File(System.getProperty("photos")!!)
    protected val app: Application get() = RuntimeEnvironment.getApplication()
    protected val files get() = photos.listFiles()!!.sorted()

    @Test
    fun run() = runBlocking {
        AssetManager::class.java.getMethod("addAssetPath", String::class.java)
            .invoke(app.assets, File(out, "assets.zip").path)
        val report = JSONObject()
        EdgeTongue.load(app) { report.put("loaded_on_main_thread", Looper.getMainLooper().isCurrentThread) }.use { tongue ->
            report.put("answers", JSONArray(files.map { tongue.predict(Uri.fromFile(it)).toJson() }))
            addTo(report, tongue)
        }
        File(out, "report.json").writeText(report.toString())
    }

    protected open suspend fun addTo(report: JSONObject, tongue: EdgeTongue) {}
}

/** The same, and all else that the tests look at. */
class AndroidDriver : AndroidAnswers() {
    override suspend fun addTo(report: JSONObject, tongue: EdgeTongue) {
        writePixels()
        report.put("bitmap", tongue.predict(bitmap("large.jpg"), 270).toJson())
        report.put("unreadable", JSONArray(unreadable(tongue).map { it.toJson() }))
        val (yuv, bitmaps) = tongue.stream() to tongue.stream()
        val turned = bitmap("turned-6.jpg")
        report.put("yuv_frames", JSONArray(List(3) { yuv.push(cameraImage(turned), 90)!!.toJson() }))
        report.put("bitmap_frames", JSONArray(List(3) { bitmaps.push(turned, 90)!!.toJson() }))
        val whole = EdgeTongue.load(app, folder = File(System.getProperty("bundle")!!)).use { it.selfTest() }
        val fault = runCatching { EdgeTongue.load(app, folder = photos) }.exceptionOrNull() as DamagedBundle
        report.put("downloaded", JSONArray(listOf(whole, fault.message!!.substringAfter(": ").substringBefore(". "))))
        report.put("large", largeJpeg())
        report.put("benchmark", JSONObject(tongue.benchmark(4)))
        report.put("sample", sampleScreen())
    }

    private fun bitmap(name: String) = BitmapFactory.decodeFile(File(photos, name).path)

    private suspend fun unreadable(tongue: EdgeTongue): List<Prediction> {
        val faults = listOf(
            SecurityException(), IllegalArgumentException("no such row"), IllegalStateException(),
            UnsupportedOperationException(), OutOfMemoryError(),
        )
        val provided = faults.mapIndexed { number, fault ->
            Uri.parse("content://faulty/$number").also {
                shadowOf(app.contentResolver).registerInputStreamSupplier(it) { throw fault }
            }
        }
        val recycled = tongue.predict(bitmap("plain.jpg").apply { recycle() })
        return (provided + Uri.fromFile(File(photos, "gone.jpg"))).map { tongue.predict(it) } + recycled
    }

    /** 24 megapixels, darker at the top, decoded at full scale. */
    private fun largeJpeg(): JSONObject {
        val file = File(out, "24.jpg")
        val ramp = Bitmap.createBitmap(IntArray(250) { Color.rgb(it, it, it) }, 1, 250, Bitmap.Config.ARGB_8888)
        file.outputStream().use { Bitmap.createScaledBitmap(ramp, 4000, 6000, false).compress(Bitmap.CompressFormat.JPEG, 95, it) }
        RegionDecoder.regions.clear()
        val pixels = decode(app.contentResolver, Uri.fromFile(file), 4000)
        val inOrder = (0 until 6000).all { abs((pixels.buffer.get(3 * 4000 * it).toInt() and 0xFF) - it / 24) <= 2 }
        return JSONObject()
            .put("regions", JSONArray(RegionDecoder.regions))
            .put("size", JSONArray(listOf(pixels.width, pixels.height)))
            .put("direct", pixels.buffer.isDirect)
            .put("rows_in_order", inOrder)
    }

    private fun writePixels() {
        fun Pixels.save(name: String) =
            File(out, "$name.ppm").writeBytes("P6 $width $height 255\n".toByteArray() + rgb)

        for (file in files.filterNot { it.name.startsWith("broken") }) {
            decode(app.contentResolver, Uri.fromFile(file), 1120).save("new-${file.name}")
            decodeBeforeAndroid9(file.readBytes(), 1120).save("old-${file.name}")
            if (file.extension == "jpg") decodeInStrips(file.readBytes(), 1120).save("strips-${file.name}")
        }
        for ((name, degrees) in mapOf("large.jpg" to 270, "turned-6.jpg" to 90, "profile.jpg" to 0)) {
            decode(bitmap(name), degrees, 1120).save("bitmap-$name")
        }
        for ((name, degrees) in mapOf("plain.jpg" to 0, "turned-6.jpg" to 90, "turned-3.jpg" to 180, "turned-8.jpg" to 270)) {
            yuvFrame(cameraImage(bitmap(name)), degrees).toPixels().save("yuv-$name")
        }
    }

    /** What the sample shows once a photo has been chosen. */
    private fun sampleScreen(): String {
        val activity = Robolectric.buildActivity(MainActivity::class.java).setup().get()
        val scroller = activity.findViewById<ViewGroup>(android.R.id.content)!!.getChildAt(0) as ViewGroup
        val column = scroller.getChildAt(0) as ViewGroup
        val output = column.getChildAt(2) as TextView
        fun settle() {
            while (output.text.toString() == "Working…") {
                Thread.sleep(20)
                shadowOf(Looper.getMainLooper()).idle()
            }
        }
        settle()
        (column.getChildAt(0) as Button).performClick()
        val chosen = Intent().setData(Uri.fromFile(File(photos, "plain.jpg")))
        shadowOf(activity).run { receiveResult(nextStartedActivityForResult.intent, Activity.RESULT_OK, chosen) }
        settle()
        return output.text.toString()
    }
}
