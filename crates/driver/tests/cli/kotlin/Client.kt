import kotlin.reflect.full.*
import money.Price
import shop.*
import shop.text.*

class Express : Cart("express") {
    override fun fee() = guarded { 250 }
}

fun kind(payment: Payment) = when (payment) {
    is Payment.Card -> payment.digits
    Payment.Cash -> "cash"
}

fun main() {
    val basket: Basket = listOf(Item("tea"), Item("jam", Price(333), Count(1) + Count(2)))
    val (name, price) = basket[1].copy(name = "honey")
    println("$name $price ${basket[1]} ${listOf(Count(4))}")

    val cart = Cart.of(*basket.toTypedArray()).apply { note = "gift" }
    println("${cart.total()} ${cart.total { it / 2 }} ${cart.each { it.name }} ${cart.size} ${cart.note} ${cart.greeting}")
    println("${Express().add(basket[0]).total()} ${Cart.LIMIT} ${Cart.EMPTY.owner} ${Cart.Line("line").text} ${cart.rounding()}")
    cart.audit()
    println(when (cart.status) { Status.Open -> "open"; else -> "other" })
    println(listOf(Payment.Card("42"), Payment.Cash).map(::kind) + Discount { it - 1 }.describe() + Size.entries)

    println(traced { "plain" })
    println(traced("failing", { "caught ${it.message}" }) { error("boom") })
    task("run") { println(it + name) }.run { run(); run() }
    println("${later { name.length }()} ${listOf(1, "a", 2).countOf<Int>()} ${litres(Size.LARGE) { 2 }}")
    val anything: Any = basket[0]
    if (isItem(anything)) println(anything.name)
    val amount: Amount = blocking { twice { quote(basket) } }
    println("$amount ${"hi".shout().framed()}$DASH")

    println(Payment::class.sealedSubclasses.map { it.simpleName + (it.objectInstance != null) })
    println(Item::class.memberProperties.map { "${it.name}: ${it.returnType} = ${it.get(basket[0])} ${it.hasAnnotation<Label>()}" })
    println(Item::class.primaryConstructor!!.parameters.map { it.name + it.isOptional } + Item::class.findAnnotation<Label>()?.text)
    println("${Cart::class.companionObject} ${Cart::total.parameters.map { it.type }}")
}
