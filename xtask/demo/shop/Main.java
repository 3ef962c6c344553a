package shop;

import java.util.List;
import java.util.ServiceLoader;
import toolbox.Format;
import toolbox.Table;

/** Prints a receipt. Like most applications, it uses a small part of its library. */
public class Main {
    public static void main(String[] args) {
        List<Item> basket = List.of(new Item("Coffee", 12, 450), new Item("Filter", 1, 299), new Item("Mug", 2, 850));
        Table receipt = new Table();
        basket.forEach(item -> receipt.add(item.quantity() + " x " + item.name(), money(item.total())));
        int total = basket.stream().mapToInt(Item::total).sum();
        for (Discount discount : ServiceLoader.load(Discount.class)) {
            int saving = basket.stream().mapToInt(discount::saving).sum();
            receipt.add(discount.name(), money(-saving));
            total -= saving;
        }
        receipt.add("Total", money(total));
        System.out.print(receipt.render(Format.columns(20)));
    }

    private static String money(int cents) {
        return java.math.BigDecimal.valueOf(cents, 2).toString();
    }
}
