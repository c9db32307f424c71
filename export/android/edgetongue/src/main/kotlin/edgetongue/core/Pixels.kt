package edgetongue.core

import java.io.IOException
import java.nio.ByteBuffer
import kotlin.math.roundToInt

/**
 * Upright sRGB, row by row, three bytes a pixel. If they were reduced from a larger photo,
 * [fullWidth] and [fullHeight] are its size, and boxes are given in its pixels.
 *
 * ONNX Runtime reads a direct [buffer] in place, and copies any other.
 */
class Pixels @JvmOverloads constructor(
    val buffer: ByteBuffer,
    val width: Int,
    val height: Int,
    val fullWidth: Int = width,
    val fullHeight: Int = height,
) {
    @JvmOverloads
    constructor(rgb: ByteArray, width: Int, height: Int, fullWidth: Int = width, fullHeight: Int = height) :
        this(ByteBuffer.wrap(rgb), width, height, fullWidth, fullHeight)

    init {
        require(width > 0 && height > 0 && buffer.remaining().toLong() == 3L * width * height) {
            "${buffer.remaining()} bytes are not $width x $height RGB pixels."
        }
    }

    /** A copy of the bytes. */
    val rgb: ByteArray get() = ByteArray(buffer.remaining()).also { buffer.duplicate().get(it) }

    internal fun atFullScale(box: List<Int>): Box {
        val scales = listOf(fullWidth.toDouble() / width, fullHeight.toDouble() / height)
        val (x0, y0, x1, y1) = box.mapIndexed { index, side -> (side * scales[index % 2]).roundToInt() }
        return Box(x0, y0, x1, y1)
    }
}

/** A photo that can be decoded at a reduced scale. */
fun interface Photo {
    /** The pixels, perhaps reduced, but never to a short side under [shortSide]. */
    @Throws(IOException::class)
    fun decode(shortSide: Int): Pixels
}

/**
 * Takes the rows of a stored image of [width] x [height], and puts each pixel in its upright place,
 * so that turning needs no second image. The turn is [degrees] clockwise, and then a mirroring.
 */
internal class UprightWriter(private val width: Int, height: Int, degrees: Int, mirrored: Boolean = false) {
    private val turns = (degrees / 90).mod(4)
    private val sideways = turns % 2 == 1
    private val uprightWidth = if (sideways) height else width
    private val uprightHeight = if (sideways) width else height
    private val buffer = ByteBuffer.allocateDirect(3 * width * height)

    // A stored pixel (x, y) goes to the upright pixel number first + x * across + y * down.
    private val first: Int
    private val across: Int
    private val down: Int

    init {
        require(degrees % 90 == 0) { "A rotation is a multiple of 90, not $degrees." }
        fun place(x: Int, y: Int): Int {
            val (column, row) = when (turns) {
                0 -> x to y
                1 -> height - 1 - y to x
                2 -> width - 1 - x to height - 1 - y
                else -> y to width - 1 - x
            }
            return row * uprightWidth + if (mirrored) uprightWidth - 1 - column else column
        }
        first = place(0, 0)
        across = place(1, 0) - first
        down = place(0, 1) - first
    }

    /** [colours] is the stored row [y], as ARGB. What is transparent becomes black. */
    fun write(y: Int, colours: IntArray) {
        for (x in 0 until width) {
            val at = 3 * (first + x * across + y * down)
            val alpha = colours[x] ushr 24
            for (channel in 0..2) {
                val level = colours[x] shr (16 - 8 * channel) and 0xFF
                buffer.put(at + channel, ((level * alpha + 127) / 255).toByte())
            }
        }
    }

    /** [fullWidth] and [fullHeight] are those of the photo before it was reduced or turned. */
    fun pixels(fullWidth: Int, fullHeight: Int) =
        if (sideways) Pixels(buffer, uprightWidth, uprightHeight, fullHeight, fullWidth)
        else Pixels(buffer, uprightWidth, uprightHeight, fullWidth, fullHeight)
}
