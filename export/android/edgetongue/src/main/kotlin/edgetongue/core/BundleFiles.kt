package edgetongue.core

import java.io.File
import java.io.IOException
import java.io.InputStream
import java.security.MessageDigest
import org.json.JSONException
import org.json.JSONObject

/** Opens a file by its path in the bundle. */
fun interface BundleFiles {
    @Throws(IOException::class)
    fun open(name: String): InputStream
}

/** A bundle's files are not the ones that were exported. */
class DamagedBundle(fault: String) : IOException("The bundle is damaged: $fault. Download it again.")

/** A bundle in [folder]. It gives no file that does not match its checksum in manifest.json. */
class VerifiedFolder @Throws(DamagedBundle::class) constructor(private val folder: File) : BundleFiles {
    private val checksums = try {
        JSONObject(read("manifest.json").decodeToString()).getJSONObject("checksums")
    } catch (error: JSONException) {
        throw DamagedBundle("manifest.json cannot be understood")
    }

    @Throws(DamagedBundle::class)
    override fun open(name: String): InputStream {
        val content = read(name)
        val checksum = MessageDigest.getInstance("SHA-256").digest(content).joinToString("") { "%02x".format(it) }
        if (checksum != checksums.optString(name)) throw DamagedBundle("$name does not match its checksum")
        return content.inputStream()
    }

    private fun read(name: String) = try {
        File(folder, name).readBytes()
    } catch (error: IOException) {
        throw DamagedBundle("$name is missing")
    }
}

internal fun BundleFiles.bytes(name: String): ByteArray = open(name).use { it.readBytes() }

internal fun BundleFiles.json(name: String) = JSONObject(bytes(name).decodeToString())
