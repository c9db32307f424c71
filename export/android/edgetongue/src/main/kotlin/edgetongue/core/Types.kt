package edgetongue.core

enum class Status { OK, NO_TONGUE, POOR_QUALITY, ERROR }

/** [x1] and [y1] are one past the last pixel. */
data class Box(val x0: Int, val y0: Int, val x1: Int, val y1: Int)

data class TaskAnswer(
    /** The likeliest class. If [sure] is false, show "not sure" and [likeliest] instead. */
    val label: String,
    val probabilities: Map<String, Float>,
    /** Whether the answer can be relied on. Null for a bundle of release 0.2.0 or earlier. */
    val sure: Boolean?,
) {
    /** The [count] classes with the highest probabilities, the highest first. */
    @JvmOverloads
    fun likeliest(count: Int = 2): List<String> =
        probabilities.entries.sortedByDescending { it.value }.take(count).map { it.key }
}

/**
 * The fields of `edge-tongue predict --json`, and [advice]. [label], [probabilities], [sure] and
 * [attributes] are those of the first task.
 */
data class Prediction(
    val status: Status,
    /** Null unless the status is [Status.OK]. */
    val label: String? = null,
    val probabilities: Map<String, Float> = emptyMap(),
    /** They explain the score, and are not separate findings. */
    val attributes: Map<String, Float> = emptyMap(),
    /** In the upright photo's pixels at full scale. Null if no tongue was found. */
    val box: Box? = null,
    /** The advice in English, and the model's note. */
    val message: String = "",
    /** What to do about a status other than OK, by language: `en` and `zh`. */
    val advice: Map<String, String> = emptyMap(),
    val sure: Boolean? = null,
    /** By name, in the model's order. Empty unless the status is [Status.OK]. */
    val tasks: Map<String, TaskAnswer> = emptyMap(),
)

/** The probability of tongue in [size] rows of [size] cells. They cover [window], in the frame's pixels. */
class Mask(val values: FloatArray, val size: Int, val window: Box)

class FramePrediction(
    /** Its probabilities are the mean over the good frames of this tongue. */
    val prediction: Prediction,
    /** Whether three good frames have agreed. The answer then stays until the tongue is lost. */
    val steady: Boolean,
    /** Null if no tongue was found, or if the model has no locator. */
    val mask: Mask?,
)

/** This device does not compute what export did. */
class SelfTestFailed(message: String) : Exception(message)
