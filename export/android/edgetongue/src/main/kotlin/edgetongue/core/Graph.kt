package edgetongue.core

import ai.onnxruntime.OnnxJavaType
import ai.onnxruntime.OnnxTensor
import ai.onnxruntime.OrtEnvironment
import ai.onnxruntime.OrtSession
import java.nio.FloatBuffer

/** The graph's outputs. */
internal class Answer(
    val status: Int,
    val box: List<Int>,
    val probabilities: List<Float>,
    val attributes: List<Float>,
    /** By task. This and [tracked] are null for a bundle of release 0.2.0 or earlier. */
    val sure: List<Boolean>?,
    val tracked: Tracked?,
)

/** The outputs that only a stream uses. */
internal class Tracked(
    val nextState: FloatArray,
    val steady: Boolean,
    val mask: FloatArray,
    val maskSize: Int,
    val window: List<Int>,
)

/** The model in ONNX Runtime: pixels in, answer out. */
internal class Graph(
    model: ByteArray,
    private val stateSize: Int,
    val threads: Int,
    configure: OrtSession.SessionOptions.() -> Unit,
) : AutoCloseable {
    private val environment = OrtEnvironment.getEnvironment().apply { setTelemetry(false) }

    // ONNX Runtime asks that these outlive the session.
    private val options = OrtSession.SessionOptions().apply {
        setIntraOpNumThreads(threads)
        // Idle workers would otherwise spin between photos, on the battery.
        addConfigEntry("session.force_spinning_stop", "1")
        configure()
    }
    private val session = environment.createSession(model, options)
    private var closed = false

    val engine = "ONNX Runtime ${environment.version} (Java)"
    val hasState = "state" in session.inputNames
    val megabytes = model.size / 1e6

    /**
     * With a [state] of zeros, the pixels are answered as a photo. It is synchronized, so that
     * [close] never frees a session that is running.
     */
    @Synchronized
    fun run(pixels: Pixels, state: FloatArray = FloatArray(stateSize)): Answer {
        check(!closed) { "The model has been closed." }
        val shape = longArrayOf(pixels.height.toLong(), pixels.width.toLong(), 3)
        val inputs = mutableMapOf<String, OnnxTensor>()
        try {
            inputs["image"] = OnnxTensor.createTensor(environment, pixels.buffer.duplicate(), shape, OnnxJavaType.UINT8)
            if (hasState) {
                inputs["state"] = OnnxTensor.createTensor(environment, FloatBuffer.wrap(state), longArrayOf(state.size.toLong()))
            }
            return session.run(inputs).use(::answerIn)
        } finally {
            inputs.values.forEach(OnnxTensor::close)
        }
    }

    @Synchronized
    override fun close() {
        if (closed) return
        closed = true
        session.close()
        options.close()
    }
}

private fun answerIn(outputs: OrtSession.Result): Answer {
    val tensors = outputs.associate { it.key to it.value as OnnxTensor }
    fun integers(name: String) = (tensors.getValue(name).value as IntArray).toList()
    fun floats(name: String) = tensors.getValue(name).floats()
    val tracked = tensors["mask"]?.let { mask ->
        val size = mask.info.shape.first().toInt()
        Tracked(floats("next_state"), integers("steady").single() == 1, mask.floats(), size, integers("window"))
    }
    return Answer(
        integers("status").single(),
        integers("box"),
        floats("probabilities").toList(),
        floats("attributes").toList(),
        if ("sure" in tensors) integers("sure").map { it == 1 } else null,
        tracked,
    )
}

/** An empty tensor has no memory to read. */
private fun OnnxTensor.floats() =
    if (0L in info.shape) FloatArray(0) else floatBuffer.let { FloatArray(it.remaining()).also(it::get) }
