package demo;

import static org.junit.jupiter.api.Assertions.assertEquals;

import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
class OrdersTest {
    @Autowired
    Shop shop;

    @Test
    void theSettingsAreBound() {
        assertEquals("Corner shop", shop.name());
        String place = Shop.class.getProtectionDomain().getCodeSource().getLocation().getPath();
        System.out.println("pressed: " + place.contains("/jarpress/"));
    }
}
