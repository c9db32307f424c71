plugins {
    id("com.android.application")
}

android {
    namespace = "edgetongue.sample"
    compileSdk = 36
    defaultConfig {
        applicationId = "edgetongue.sample"
        minSdk = 24
        targetSdk = 36
        // Phones, and the emulator. Only an app can choose: with no filter it gets all four.
        ndk { abiFilters += listOf("arm64-v8a", "x86_64") }
    }
}

dependencies {
    implementation(project(":edgetongue"))
}
