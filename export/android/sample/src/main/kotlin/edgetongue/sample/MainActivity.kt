package edgetongue.sample

import android.app.Activity
import android.content.Intent
import android.os.Bundle
import android.widget.Button
import android.widget.LinearLayout
import android.widget.ScrollView
import android.widget.TextView
import edgetongue.android.EdgeTongue
import edgetongue.core.Prediction
import kotlinx.coroutines.Deferred
import kotlinx.coroutines.MainScope
import kotlinx.coroutines.async
import kotlinx.coroutines.cancel
import kotlinx.coroutines.launch

private const val PICK_PHOTO = 1

/** Loaded once for the process, however often the activity is made. */
private var model: Deferred<EdgeTongue>? = null

class MainActivity : Activity() {
    private val scope = MainScope()
    private val output by lazy { TextView(this).apply { setTextIsSelectable(true) } }

    override fun onCreate(savedInstanceState: Bundle?) {
        super.onCreate(savedInstanceState)
        val pick = Intent(Intent.ACTION_GET_CONTENT).setType("image/*")
        val column = LinearLayout(this).apply { orientation = LinearLayout.VERTICAL }
        column.addView(button("Choose a photo") { startActivityForResult(pick, PICK_PHOTO) })
        column.addView(button("Time the model") { show { it.benchmark() } })
        column.addView(output)
        setContentView(ScrollView(this).apply { fitsSystemWindows = true; addView(column) })
        show { "The self-test passed. ${it.info.note}" }
    }

    override fun onActivityResult(requestCode: Int, resultCode: Int, data: Intent?) {
        val photo = data?.data ?: return
        show { describe(it.predict(photo)) }
    }

    override fun onDestroy() {
        scope.cancel()
        super.onDestroy()
    }

    private fun show(job: suspend (EdgeTongue) -> String) {
        val app = applicationContext
        val loading = model ?: MainScope().async { EdgeTongue.load(app) }.also { model = it }
        output.text = "Working…"
        scope.launch {
            output.text = runCatching { loading.await().let { "${it.info.notice}\n\n${job(it)}" } }
                .getOrElse { it.message }
        }
    }

    private fun button(label: String, action: () -> Unit) =
        Button(this).apply { text = label; setOnClickListener { action() } }
}

/** A line for each task. An answer that is not sure names no single class. */
internal fun describe(result: Prediction): String {
    val lines = result.tasks.map { (name, answer) ->
        fun share(label: String) = "%s %.0f%%".format(label, 100 * answer.probabilities.getValue(label))
        val unsure = "not sure (${answer.likeliest().joinToString(" or ", transform = ::share)})"
        (if (result.tasks.size > 1) "$name: " else "") + if (answer.sure == false) unsure else share(answer.label)
    }
    return (lines + result.message).joinToString("\n")
}
