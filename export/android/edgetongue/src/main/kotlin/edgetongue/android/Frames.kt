package edgetongue.android

import android.graphics.Bitmap
import android.graphics.ImageFormat
import android.media.Image
import edgetongue.core.FramePrediction
import edgetongue.core.Plane
import edgetongue.core.Stream
import edgetongue.core.YuvFrame

/** A camera's YUV_420_888 frame. [rotationDegrees] is the clockwise turn that makes it upright. */
fun Stream.push(frame: Image, rotationDegrees: Int): FramePrediction? = push(yuvFrame(frame, rotationDegrees))

internal fun yuvFrame(frame: Image, rotationDegrees: Int): YuvFrame {
    require(frame.format == ImageFormat.YUV_420_888) { "A frame must be YUV_420_888. Give any other as a Bitmap." }
    val (luma, u, v) = frame.planes.map { Plane(it.buffer, it.rowStride, it.pixelStride) }
    return YuvFrame(luma, u, v, frame.width, frame.height, rotationDegrees)
}

/** [frame] is left as it was. */
@JvmOverloads
fun Stream.push(frame: Bitmap, rotationDegrees: Int = 0): FramePrediction? =
    push { shortSide -> decode(frame, rotationDegrees, shortSide) }
