package shop;

/** A line of the basket, with its unit price in cents. */
public record Item(String name, int quantity, int price) {
    int total() {
        return quantity * price;
    }
}
