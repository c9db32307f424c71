plugins {
    id("com.android.library")
}

android {
    namespace = "edgetongue.android"
    compileSdk = 36
    defaultConfig {
        minSdk = 24
        consumerProguardFiles("consumer-rules.pro")
    }
}

dependencies {
    // An app that asks for a later release gets that one.
    api("com.microsoft.onnxruntime:onnxruntime-android:1.32.0")
    api("org.jetbrains.kotlinx:kotlinx-coroutines-android:1.11.0")
}
