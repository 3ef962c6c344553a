package lib;

public class Base {
    protected int guarded;
    public int open;

    protected Base() {}

    public Base(int open) { this.open = open; }

    protected int secret() { return guarded; }

    public int known() { return open; }
}
