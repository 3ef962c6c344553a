package shop

import kotlin.contracts.*
import kotlin.coroutines.*
import money.*

typealias Basket = List<Item>
typealias Amount = Cents
internal typealias InternalAlias = Ledger

@Target(AnnotationTarget.CLASS, AnnotationTarget.PROPERTY)
annotation class Label(val text: String = "none")

@Label("item")
data class Item(val name: String, @Label val price: Price = Price(100), val count: Count = Count(1))

@JvmInline
value class Count(private val raw: Int) {
    operator fun plus(other: Count) = Count(raw + other.raw)
    fun toInt() = raw
}

sealed interface Payment {
    data class Card(val digits: String) : Payment
    data object Cash : Payment
}

sealed class Status {
    object Open : Status()
    internal object Audited : Status()
}

enum class Size(val litres: Int) { SMALL(1), LARGE(3) { override fun toString() = "big" } }

fun interface Discount {
    fun apply(cents: Amount): Amount
    fun describe(prefix: String = "-") = prefix + apply(1000)
}

open class Cart @JvmOverloads constructor(val owner: String = "nobody", private val step: Int = 5) {
    private val ledger = Ledger()
    var status: Status = Status.Open
        internal set
    lateinit var note: String
    val greeting by lazy { "hello $owner" }

    @PublishedApi
    internal val items = mutableListOf<Item>()

    fun add(item: Item): Cart = apply { items += item; ledger.record(item) }

    @JvmOverloads
    fun total(discount: Discount = Discount { it }): String = format(Rounding(step).apply(discount.apply(ledger.sum + fee())))

    fun audit() { status = Status.Audited }
    fun rounding(): String = Rounding(step)::apply.let { it.name + it(12) }

    protected open fun fee(): Amount = 0
    protected inline fun guarded(block: () -> Amount) = if (items.isEmpty()) 0 else block()
    internal fun internalOnly() = "internal only"
    private fun privateOnly() = "private only"

    inline fun <R> each(transform: (Item) -> R): List<R> = items.map(transform)
    inline val size get() = items.size

    companion object Factory {
        const val LIMIT = 9
        @JvmField val EMPTY = Cart("empty")
        @JvmStatic fun of(vararg items: Item) = Cart().also { items.forEach(it::add) }
        @JvmStatic internal fun internalStatic() = "internal static"
    }

    class Line(val text: String)
    internal class InternalLine
}

internal class Ledger {
    var sum = 0L
    fun record(item: Item) { sum += item.price.cents * item.count.toInt() }
    override fun toString() = "ledger"
}

object Registry {
    @PublishedApi
    internal var depth = 0
}

@PublishedApi
internal class Tracer(val name: String) {
    fun leave() = println("leave $name at ${--Registry.depth}")
}

inline fun <T> traced(name: String = "block", onError: (Throwable) -> T = { throw it }, block: () -> T): T {
    Registry.depth++
    try {
        return block()
    } catch (error: IllegalStateException) {
        return onError(error)
    } finally {
        Tracer(name).leave()
    }
}

inline fun task(label: String, crossinline body: (String) -> Unit): Runnable = object : Runnable {
    private var runs = 0
    override fun run() = body(label + ++runs)
}

inline fun later(crossinline body: () -> Int): () -> Int = { body() + 1 }

inline fun <reified T> Iterable<*>.countOf() = count { it is T }

inline fun litres(size: Size, factor: () -> Int) = when (size) {
    Size.SMALL -> factor()
    Size.LARGE -> size.litres * factor()
}

@OptIn(ExperimentalContracts::class)
fun isItem(value: Any?): Boolean {
    contract { returns(true) implies (value is Item) }
    return value is Item
}

suspend fun quote(basket: Basket, factor: Int = 2): Amount {
    val sum = suspendCoroutine { it.resume(basket.sumOf { item -> item.price.cents }) }
    return sum * suspendCoroutine<Int> { it.resume(factor) }
}

suspend inline fun twice(crossinline step: suspend () -> Amount): Amount = step() + step()

fun <T> blocking(block: suspend () -> T): T {
    var outcome: Result<T>? = null
    block.startCoroutine(Continuation(EmptyCoroutineContext) { outcome = it })
    return outcome!!.getOrThrow()
}

@Deprecated("Use total", level = DeprecationLevel.HIDDEN)
fun oldTotal() = 1
