package edgetongue.core

/** From the graph's outputs for [pixels] to a prediction. */
internal fun ModelInfo.explain(answer: Answer, pixels: Pixels): Prediction {
    val outcome = outcomes.getValue(answer.status)
    val verdict = withNoAnswer(outcome).copy(box = pixels.atFullScale(answer.box).takeIf { it.x1 > it.x0 })
    if (outcome.status != Status.OK) return verdict
    val values = answer.probabilities.iterator()
    val answers = tasks.withIndex().associate { (index, task) ->
        val probabilities = task.labels.associateWith { values.next() }
        task.name to TaskAnswer(probabilities.maxBy { it.value }.key, probabilities, answer.sure?.get(index))
    }
    val first = answers.values.first()
    return verdict.copy(
        label = first.label,
        probabilities = first.probabilities,
        sure = first.sure,
        attributes = attributes.zip(answer.attributes).toMap(),
        tasks = answers,
    )
}

internal fun ModelInfo.withNoAnswer(outcome: Outcome): Prediction {
    val english = outcome.advice.getValue("en")
    val message = if (english.isEmpty() || note.isEmpty()) english + note else "$english [$note]"
    return Prediction(outcome.status, message = message, advice = outcome.advice, sure = false.takeIf { hasSure })
}
