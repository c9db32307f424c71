package edgetongue.android

import ai.onnxruntime.OrtSession
import android.content.ContentResolver
import android.content.Context
import android.graphics.Bitmap
import android.net.Uri
import android.os.Build
import android.system.Os
import edgetongue.core.BundleFiles
import edgetongue.core.ModelInfo
import edgetongue.core.Prediction
import edgetongue.core.Predictor
import edgetongue.core.Stream
import edgetongue.core.VerifiedFolder
import java.io.File
import kotlinx.coroutines.Dispatchers
import kotlinx.coroutines.withContext

/** A loaded model. Call it from any thread: the work is done off it. */
class EdgeTongue private constructor(
    private val resolver: ContentResolver,
    private val predictor: Predictor,
) : AutoCloseable {
    val info: ModelInfo get() = predictor.info

    /** A photo that cannot be read gives the status ERROR, whatever the reason. */
    suspend fun predict(photo: Uri): Prediction =
        inBackground { predictor.predict { shortSide -> decode(resolver, photo, shortSide) } }

    /** [rotationDegrees] is the clockwise turn that makes it upright, as CameraX reports it. */
    suspend fun predict(photo: Bitmap, rotationDegrees: Int = 0): Prediction =
        inBackground { predictor.predict { shortSide -> decode(photo, rotationDegrees, shortSide) } }

    /** A new stream, for the frames of one camera. Its `push` blocks, and takes an Image or a Bitmap. */
    fun stream(): Stream = predictor.stream()

    /** Returns the number of vectors, or throws `SelfTestFailed`. [load] has run it once. */
    suspend fun selfTest(): Int = inBackground { predictor.selfTest() }

    /** The JSON of `edge-tongue benchmark`. */
    suspend fun benchmark(runs: Int = 100): String = inBackground {
        val phone = "${Build.MANUFACTURER} ${Build.MODEL}, Android ${Build.VERSION.RELEASE}"
        predictor.benchmark(runs, phone)
    }

    override fun close() = predictor.close()

    companion object {
        /**
         * Loads the model and runs the self-test. Do it once. [configure] can add XNNPACK.
         *
         * The model is the one in this module's assets, or that of the bundle in [folder]. Each file
         * there must match its checksum, or `DamagedBundle` is thrown.
         */
        suspend fun load(
            context: Context,
            threads: Int = 1,
            folder: File? = null,
            configure: OrtSession.SessionOptions.() -> Unit = {},
        ): EdgeTongue = inBackground {
            // ONNX Runtime reads this once, as it starts; its API switch comes after the first event.
            Os.setenv("ORT_DISABLE_TELEMETRY", "1", true)
            val app = context.applicationContext
            val files = folder?.let(::VerifiedFolder) ?: BundleFiles { app.assets.open("edge-tongue/$it") }
            EdgeTongue(app.contentResolver, Predictor(files, threads, configure))
        }
    }
}

private suspend fun <T> inBackground(work: () -> T): T = withContext(Dispatchers.IO) { work() }
