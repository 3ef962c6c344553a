package shop;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;

class MainTest {
    @Test
    void aDiscountLowersThePrice() throws Exception {
        assertEquals("from the build", System.getProperty("shop.setting"));
        assertEquals("90", Main.price("-d", "Bulk"));
        System.out.println("pressed: " + isPressed(Main.class) + " " + isPressed(joptsimple.OptionParser.class));
    }

    static boolean isPressed(Class<?> type) {
        return type.getProtectionDomain().getCodeSource().getLocation().getPath().endsWith("/pressed.jar");
    }
}
