package t;
public class T {
    public static int sum = 1;
    public static int fuel = 20;
    public static void see(long n) { sum = sum * 31 + (int) n + (int) (n >> 32) * 7 + 1; }
    public static void see(double d) { see(Double.doubleToLongBits(d)); }
    public static void see(boolean b) { see(b ? 5 : 6); }
    public static void see(String s) { see(s == null ? 9 : s.hashCode()); }
    public static int pass(int n) { see(n); return n; }
    public static int small() { return (sum >>> 3) % 3; }
    public static boolean coin() { return (sum & 16) == 0; }
    public static void caught(Throwable e) {
        if (e instanceof NullPointerException) see(11);
        if (e instanceof ArithmeticException) see(12);
        if (e instanceof ClassCastException) see(13);
        if (e instanceof IndexOutOfBoundsException) see(14);
        if (e instanceof ArrayStoreException) see(15);
        if (e instanceof NegativeArraySizeException) see(16);
        if (e instanceof IllegalArgumentException) see(17);
        if (e instanceof ExceptionInInitializerError) see(18);
        if (e instanceof NoClassDefFoundError) see(19);
        if (e instanceof IncompatibleClassChangeError || e instanceof VirtualMachineError) System.out.println(e);
        see(20);
    }
    public static void print() { System.out.println(sum); }
}
