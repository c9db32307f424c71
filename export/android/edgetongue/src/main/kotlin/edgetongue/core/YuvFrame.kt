package edgetongue.core

import java.nio.ByteBuffer

/** One plane of a [YuvFrame]. The strides are in bytes. */
class Plane(private val buffer: ByteBuffer, private val rowStride: Int, private val pixelStride: Int) {
    private val start = buffer.position()

    internal operator fun get(x: Int, y: Int) = buffer.get(start + y * rowStride + x * pixelStride).toInt() and 0xFF
}

/**
 * A camera's frame in YUV_420_888, in the full range of JPEG, which is what Android's cameras give.
 * [rotationDegrees] is the clockwise turn that makes it upright.
 */
class YuvFrame @JvmOverloads constructor(
    private val luma: Plane,
    private val u: Plane,
    private val v: Plane,
    private val width: Int,
    private val height: Int,
    private val rotationDegrees: Int = 0,
) {
    fun toPixels(): Pixels {
        val writer = UprightWriter(width, height, rotationDegrees)
        val row = IntArray(width)
        for (y in 0 until height) {
            for (x in 0 until width) row[x] = colour(luma[x, y], u[x / 2, y / 2] - 128, v[x / 2, y / 2] - 128)
            writer.write(y, row)
        }
        return writer.pixels(width, height)
    }
}

/** ARGB, by the matrix of BT.601 in 16-bit fixed point. */
private fun colour(luma: Int, u: Int, v: Int): Int {
    fun level(chroma: Int) = (luma + ((chroma + 32768) shr 16)).coerceIn(0, 255)
    return (0xFF shl 24) or (level(91881 * v) shl 16) or (level(-22554 * u - 46802 * v) shl 8) or level(116130 * u)
}
