import android.graphics.Bitmap
import android.graphics.BitmapFactory
import android.graphics.BitmapRegionDecoder
import android.graphics.Rect
import org.robolectric.annotation.Implementation
import org.robolectric.annotation.Implements
import org.robolectric.shadow.api.Shadow

/** Robolectric's own region decoder gives blank bitmaps. This one cuts regions from a whole decode. */
@Implements(BitmapRegionDecoder::class)
class RegionDecoder {
    private lateinit var file: ByteArray
    private var whole: Bitmap? = null

    @Implementation
    fun decodeRegion(region: Rect, options: BitmapFactory.Options): Bitmap {
        val image = whole ?: BitmapFactory.decodeByteArray(file, 0, file.size, options).also { whole = it }
        val step = options.inSampleSize
        val part = Bitmap.createBitmap(image, region.left / step, region.top / step, region.width() / step, region.height() / step)
        regions.add(part.width * part.height)
        return part
    }

    @Implementation
    fun recycle() {
        whole = null
    }

    companion object {
        /** The number of pixels in each region so far. */
        val regions = mutableListOf<Int>()

        @JvmStatic
        @Implementation
        fun newInstance(data: ByteArray, offset: Int, length: Int, shareable: Boolean): BitmapRegionDecoder {
            val decoder = Shadow.newInstance(BitmapRegionDecoder::class.java, arrayOf(Long::class.java), arrayOf(0L))
            Shadow.extract<RegionDecoder>(decoder).file = data.copyOfRange(offset, offset + length)
            return decoder
        }
    }
}
