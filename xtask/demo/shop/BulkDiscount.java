package shop;

public class BulkDiscount implements Discount {
    @Override
    public String name() {
        return "Tenth off ten";
    }

    @Override
    public int saving(Item item) {
        return item.quantity() >= 10 ? item.total() / 10 : 0;
    }
}
