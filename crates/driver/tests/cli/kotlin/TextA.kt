@file:JvmName("Text")
@file:JvmMultifileClass

package shop.text

const val DASH = "-"

fun String.shout(times: Int = 1) = uppercase() + "!".repeat(times)

inline fun String.framed(frame: () -> String = { DASH }) = frame() + this + frame()
