import android.graphics.Bitmap
import android.graphics.Color
import android.graphics.ImageFormat
import android.media.Image
import java.nio.ByteBuffer
import kotlin.math.roundToInt

private const val PADDING = 24

/** As most phones lay a frame out: padded rows, and V and U in turns in one buffer. */
fun cameraImage(bitmap: Bitmap): Image {
    val stride = bitmap.width + PADDING
    val (luma, chroma) = List(2) { ByteBuffer.allocateDirect(stride * bitmap.height) }
    for (y in 0 until bitmap.height) for (x in 0 until bitmap.width) {
        val colour = bitmap.getPixel(x, y)
        val level = 0.299 * Color.red(colour) + 0.587 * Color.green(colour) + 0.114 * Color.blue(colour)
        fun byte(value: Double) = value.roundToInt().coerceIn(0, 255).toByte()
        luma.put(y * stride + x, byte(level))
        chroma.put(y / 2 * stride + x / 2 * 2, byte(128 + (Color.red(colour) - level) / 1.402))
        chroma.put(y / 2 * stride + x / 2 * 2 + 1, byte(128 + (Color.blue(colour) - level) / 1.772))
    }
    fun plane(bytes: ByteBuffer, step: Int) = object : Image.Plane() {
        override fun getRowStride() = stride
        override fun getPixelStride() = step
        override fun getBuffer() = bytes
    }
    val planes = arrayOf<Image.Plane>(plane(luma, 1), plane(chroma.duplicate().position(1).slice(), 2), plane(chroma, 2))
    return object : Image() {
        override fun getFormat() = ImageFormat.YUV_420_888
        override fun getWidth() = bitmap.width
        override fun getHeight() = bitmap.height
        override fun getTimestamp() = 0L
        override fun getTransform() = 0
        override fun getScalingMode() = 0
        override fun getPlanes() = planes
        override fun close() {}
    }
}
