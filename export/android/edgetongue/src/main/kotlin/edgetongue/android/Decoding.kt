package edgetongue.android

import android.annotation.TargetApi
import android.content.ContentResolver
import android.graphics.Bitmap
import android.graphics.BitmapFactory
import android.graphics.BitmapRegionDecoder
import android.graphics.ColorSpace
import android.graphics.ImageDecoder
import android.graphics.Rect
import android.media.ExifInterface
import android.net.Uri
import android.os.Build
import android.util.Size
import edgetongue.core.Pixels
import edgetongue.core.UprightWriter
import java.io.IOException
import java.nio.ByteBuffer
import kotlin.math.max
import kotlin.math.min

private const val MAX_PIXELS = 250_000_000L

/** A JPEG that comes out larger than this is decoded in strips, so that it is in memory only once. */
private const val STRIPS_ABOVE = 10_000_000L
private const val STRIP_PIXELS = 3_000_000

/** By EXIF orientation from 1: the clockwise turn, and whether a mirroring follows it. */
private val TURNS = listOf(
    0 to false, 0 to true, 180 to false, 180 to true, 90 to true, 90 to false, 270 to true, 270 to false,
)

/** Upright sRGB pixels, reduced while they are decoded. Every failure is an [IOException]. */
internal fun decode(resolver: ContentResolver, uri: Uri, shortSide: Int): Pixels = try {
    val stream = resolver.openInputStream(uri) ?: throw IOException("its provider has stopped")
    val file = stream.use { it.readBytes() }
    when {
        Header(file, shortSide).isLargeJpeg -> decodeInStrips(file, shortSide)
        Build.VERSION.SDK_INT >= 28 -> decode(file, shortSide)
        else -> decodeBeforeAndroid9(file, shortSide)
    }
} catch (error: SecurityException) {
    throw IOException("this app may no longer open it", error)
} catch (error: RuntimeException) { // a provider is another app's code, and may throw anything
    throw IOException(error.message ?: error.javaClass.simpleName, error)
}

/** [bitmap] is left as it was. */
internal fun decode(bitmap: Bitmap, rotationDegrees: Int, shortSide: Int): Pixels {
    if (bitmap.isRecycled) throw IOException("its bitmap has been recycled")
    var small = bitmap
    fun replace(next: Bitmap?) {
        if (small !== bitmap) small.recycle()
        small = next ?: throw IOException("it is too large for this phone's memory")
    }
    if (Build.VERSION.SDK_INT >= 26 && bitmap.config == Bitmap.Config.HARDWARE) {
        replace(bitmap.copy(Bitmap.Config.ARGB_8888, false))
    }
    // Bilinear scaling skips pixels at any step larger than a half.
    repeat(reduction(bitmap.width, bitmap.height, shortSide).countTrailingZeroBits()) {
        replace(Bitmap.createScaledBitmap(small, small.width / 2, small.height / 2, true))
    }
    val writer = UprightWriter(small.width, small.height, rotationDegrees).apply { write(small) }
    replace(bitmap)
    return writer.pixels(bitmap.width, bitmap.height)
}

@TargetApi(28)
private fun decode(file: ByteArray, shortSide: Int): Pixels {
    var full = Size(0, 0)
    val source = ImageDecoder.createSource(ByteBuffer.wrap(file))
    val bitmap = ImageDecoder.decodeBitmap(source) { decoder, header, _ ->
        full = header.size // already upright
        decoder.setTargetSampleSize(reduction(full.width, full.height, shortSide))
        decoder.setTargetColorSpace(ColorSpace.get(ColorSpace.Named.SRGB))
        decoder.allocator = ImageDecoder.ALLOCATOR_SOFTWARE
    }
    val writer = UprightWriter(bitmap.width, bitmap.height, 0).apply { write(bitmap) }
    bitmap.recycle()
    return writer.pixels(full.width, full.height)
}

internal fun decodeBeforeAndroid9(file: ByteArray, shortSide: Int): Pixels {
    val header = Header(file, shortSide)
    val bitmap = BitmapFactory.decodeByteArray(file, 0, file.size, header.options()) ?: throw undecodable()
    val writer = header.writer(bitmap.width, bitmap.height).apply { write(bitmap) }
    bitmap.recycle()
    return writer.pixels(header.width, header.height)
}

internal fun decodeInStrips(file: ByteArray, shortSide: Int): Pixels {
    val header = Header(file, shortSide)
    val step = header.reduction
    val (width, height) = header.width / step to header.height / step
    val writer = header.writer(width, height)
    val rows = max(STRIP_PIXELS / width / 16, 1) * 16 // whole blocks of the JPEG
    @Suppress("DEPRECATION") // its successor needs Android 12
    val decoder = BitmapRegionDecoder.newInstance(file, 0, file.size, false)
    try {
        for (top in 0 until height step rows) {
            val region = Rect(0, top * step, width * step, min(top + rows, height) * step)
            val strip = decoder.decodeRegion(region, header.options()) ?: throw undecodable()
            writer.write(strip, top)
            strip.recycle()
        }
    } finally {
        decoder.recycle()
    }
    return writer.pixels(header.width, header.height)
}

/** What a file says of its photo as it is stored, before any turn. */
private class Header(private val file: ByteArray, shortSide: Int) {
    private val bounds = BitmapFactory.Options().apply {
        inJustDecodeBounds = true
        BitmapFactory.decodeByteArray(file, 0, file.size, this)
    }
    val width = bounds.outWidth
    val height = bounds.outHeight
    val reduction = reduction(width, height, shortSide)
    val isLargeJpeg =
        bounds.outMimeType == "image/jpeg" && (width / reduction).toLong() * (height / reduction) > STRIPS_ABOVE

    fun options() = BitmapFactory.Options().apply {
        inSampleSize = reduction
        if (Build.VERSION.SDK_INT >= 26) inPreferredColorSpace = ColorSpace.get(ColorSpace.Named.SRGB)
    }

    fun writer(width: Int, height: Int): UprightWriter {
        val orientation = ExifInterface(file.inputStream()).getAttributeInt(ExifInterface.TAG_ORIENTATION, 1)
        val (degrees, mirrored) = TURNS.getOrElse(orientation - 1) { TURNS.first() }
        return UprightWriter(width, height, degrees, mirrored)
    }
}

private fun undecodable() = IOException("it is damaged, or in a format that this phone does not know")

/** A power of two, which a JPEG decoder gives at no cost and with no aliasing. */
private fun reduction(width: Int, height: Int, shortSide: Int): Int {
    if (width.toLong() * height > MAX_PIXELS) {
        throw IOException("it is $width x $height pixels, over the limit of 250 megapixels")
    }
    return max(min(width, height) / shortSide, 1).takeHighestOneBit()
}

/** [bitmap] is the stored rows from [top] on. `getPixels` gives sRGB whatever its colour space. */
private fun UprightWriter.write(bitmap: Bitmap, top: Int = 0) {
    val row = IntArray(bitmap.width)
    for (y in 0 until bitmap.height) {
        bitmap.getPixels(row, 0, row.size, 0, y, row.size, 1)
        write(top + y, row)
    }
}
