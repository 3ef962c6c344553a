package com.android.tools.r8;

/** Stands in for the main class of R8. */
public final class R8 {
    private R8() {}

    public static void main(String[] arguments) throws InterruptedException {
        jarpress.Launcher.run("r8", arguments);
    }
}
