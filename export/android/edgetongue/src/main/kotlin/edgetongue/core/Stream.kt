package edgetongue.core

import java.util.concurrent.atomic.AtomicBoolean
import java.util.concurrent.atomic.AtomicReference

/**
 * Follows one tongue through the frames of one camera. It starts again when the tongue is lost, or
 * when the picture changes to another tongue. What is remembered is decided in the graph.
 *
 * `push` blocks, so call it on the camera's thread. It gives null, and drops the frame, if another
 * thread's frame is still being worked on, or if [reset] is called meanwhile.
 */
class Stream internal constructor(private val info: ModelInfo, private val graph: Graph) {
    private val busy = AtomicBoolean()
    private val state = AtomicReference(FloatArray(info.stateSize))

    fun push(frame: Pixels): FramePrediction? = push { frame }

    fun push(frame: YuvFrame): FramePrediction? = push { frame.toPixels() }

    /** A frame that is dropped is not decoded. */
    fun push(frame: Photo): FramePrediction? {
        if (!busy.compareAndSet(false, true)) return null
        try {
            val before = state.get()
            val pixels = frame.decode(info.decodeSize)
            val answer = graph.run(pixels, before)
            val tracked = checkNotNull(answer.tracked)
            if (!state.compareAndSet(before, tracked.nextState)) return null
            val prediction = info.explain(answer, pixels)
            val mask = Mask(tracked.mask, tracked.maskSize, pixels.atFullScale(tracked.window))
            return FramePrediction(prediction, tracked.steady, mask.takeIf { prediction.box != null && it.size > 1 })
        } catch (error: Exception) {
            reset()
            throw error
        } finally {
            busy.set(false)
        }
    }

    /** Forgets the frames so far. */
    fun reset() = state.set(FloatArray(info.stateSize))
}
