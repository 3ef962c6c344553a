package shop;

/** Found through ServiceLoader, which needs no keep rule. */
public interface Discount {
    String name();

    int saving(Item item);
}
