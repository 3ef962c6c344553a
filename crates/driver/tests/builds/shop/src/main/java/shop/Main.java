package shop;

import joptsimple.OptionParser;

public class Main {
    public static void main(String[] args) throws Exception {
        System.out.print(price(args));
    }

    /** The class of the discount is found by a name that is computed, so trusted rules must keep it. */
    static String price(String... args) throws Exception {
        Object kind = new OptionParser("d:").parse(args).valueOf("d");
        if (kind == null) return "100";
        // Only this line needs the dependency that a host would provide.
        if (kind.equals("hosted")) return String.valueOf(kind instanceof javax.inject.Provider);
        return Class.forName("shop." + kind + "Discount").getDeclaredConstructor().newInstance().toString();
    }
}
