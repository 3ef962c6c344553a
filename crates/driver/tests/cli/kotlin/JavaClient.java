import shop.*;
import shop.text.Text;

public class JavaClient {
    public static void main(String[] args) {
        Cart cart = new Cart("java") {
            @Override protected long fee() { return 120; }
        };
        System.out.println(cart.total() + " " + cart.total(cents -> cents * 2) + " " + Cart.LIMIT + " " + Cart.of().getOwner());
        System.out.println(Payment.Cash.INSTANCE + " " + new Payment.Card("7").copy("8") + " " + Size.valueOf("LARGE"));
        System.out.println(Text.shout("hi", 2) + " " + LibraryKt.later(() -> 4).invoke());
        LibraryKt.task("java", label -> { System.out.println(label); return kotlin.Unit.INSTANCE; }).run();
    }
}
