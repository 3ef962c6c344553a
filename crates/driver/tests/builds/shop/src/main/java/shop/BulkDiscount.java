package shop;

class BulkDiscount {
    @Override
    public String toString() {
        return "90";
    }
}
