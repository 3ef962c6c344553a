package money

typealias Cents = Long

/** The library's API shows this class. */
data class Price(val cents: Cents)

class Rounding(val step: Int) {
    fun apply(cents: Cents): Cents = cents / step * step
}

fun format(cents: Cents): String = "${cents / 100}.${(cents % 100).toString().padStart(2, '0')}"

fun neverCalled() = "never called"
