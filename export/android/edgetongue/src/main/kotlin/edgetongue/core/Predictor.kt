package edgetongue.core

import ai.onnxruntime.OrtSession
import java.io.IOException
import kotlin.math.min

/**
 * Runs a bundle, on any JVM. Make one and keep it: it loads the model and runs the self-test.
 *
 * Every call blocks, and any thread may make one. [configure] can add an execution provider.
 */
class Predictor @JvmOverloads @Throws(IOException::class, SelfTestFailed::class) constructor(
    private val files: BundleFiles,
    threads: Int = 1,
    configure: OrtSession.SessionOptions.() -> Unit = {},
) : AutoCloseable {
    private val started = System.nanoTime()
    val info = ModelInfo(files.json("model.json"))
    private val graph = Graph(files.bytes(info.file), info.stateSize, threads, configure)
    private val loadMs = millisecondsSince(started)

    init {
        runCatching(::selfTest).onFailure { graph.close() }.getOrThrow()
    }

    fun predict(pixels: Pixels): Prediction = info.explain(graph.run(pixels), pixels)

    /** A photo that cannot be read, or that does not fit in memory, gives [Status.ERROR]. */
    fun predict(photo: Photo): Prediction = try {
        val (first, largerSide) = look(photo, info.decodeSize)
        if (largerSide == null) first else look(photo, largerSide).first
    } catch (error: IOException) {
        unreadable(error.message)
    } catch (error: OutOfMemoryError) {
        unreadable("it is too large for this device's memory")
    }

    /** A new stream, for the frames of one camera. */
    fun stream(): Stream {
        check(graph.hasState) { "This model is from an earlier release, and has no stream. Export it again." }
        return Stream(info, graph)
    }

    /** Returns the number of vectors, or throws at the first whose answer is not export's. */
    @Throws(SelfTestFailed::class)
    fun selfTest(): Int = SelfTest(files, info.precision).replay(graph)

    /** Times pixels to answer, after warm-up. Returns the JSON of `edge-tongue benchmark`. */
    @JvmOverloads
    fun benchmark(runs: Int = 100, hardware: String = thisMachine()): String {
        val pixels = SelfTest(files, info.precision).firstPicture()
        return benchmarkJson(info, graph, pixels, runs, hardware, loadMs)
    }

    override fun close() = graph.close()

    /**
     * Also gives, if reducing made the tongue smaller than the crop, the short side at which it
     * fills the crop. The pixels are not kept, so a second decode does not add to them.
     */
    private fun look(photo: Photo, shortSide: Int): Pair<Prediction, Int?> {
        val pixels = photo.decode(shortSide)
        val answer = graph.run(pixels)
        val (x0, y0, x1, y1) = answer.box
        val side = min(x1 - x0, y1 - y0)
        val lostDetail = side in 1 until info.cropSize && pixels.width < pixels.fullWidth
        val larger = if (lostDetail) (min(pixels.width, pixels.height) * info.cropSize + side - 1) / side else null
        return info.explain(answer, pixels) to larger
    }

    private fun unreadable(reason: String?): Prediction {
        val advice = mapOf(
            "en" to "The photo cannot be read ($reason). Choose another.",
            "zh" to "无法读取该照片（$reason）。请另选一张。",
        )
        return info.withNoAnswer(Outcome(Status.ERROR, advice))
    }
}
