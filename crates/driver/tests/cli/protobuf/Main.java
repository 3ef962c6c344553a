import com.google.protobuf.*;
import java.util.*;
import shop.*;

/** Prints only what pruning must not change. */
public class Main {
    static byte[] bytes(int... values) {
        byte[] bytes = new byte[values.length];
        for (int i = 0; i < values.length; i++) bytes[i] = (byte) values[i];
        return bytes;
    }

    /** A length-delimited record. */
    static ByteString field(int number, ByteString payload) throws Exception {
        ByteString.Output out = ByteString.newOutput();
        CodedOutputStream coded = CodedOutputStream.newInstance(out);
        coded.writeBytes(number, payload);
        coded.flush();
        return out.toByteString();
    }

    static ByteString of(int... values) { return ByteString.copyFrom(bytes(values)); }

    static String sorted(byte[] bytes) {
        Arrays.sort(bytes);
        return Arrays.toString(bytes);
    }

    static void validate(ByteString record) {
        try {
            Order.parseFrom(of(8, 1).concat(record), Registry.all());
            System.out.println("accepted");
        } catch (InvalidProtocolBufferException e) {
            System.out.println("rejected");
        }
    }

    public static void main(String[] args) throws Exception {
        ByteString input = ByteString.copyFrom(List.of(
            of(8, 42), field(2, of(8, 1)), of(32, 0), field(5, of(8, 2)), field(8, of(8, 3)), field(9, of(10, 1, 'x')),
            field(10, of(8, 4)), of(88, 0), field(12, of(10, 1, 'k', 16, 1)), of(123, 8, 5, 124),
            field(100, of(10, 2, 'h', 'i')), field(101, of(8, 6).concat(field(100, of()))), field(102, of(8, 7)),
            field(104, of('t')), field(110, of(8, 8))));
        Order order = Order.parseFrom(input, Registry.all());
        System.out.println(order.getId() + " " + order.getTitle() + " " + order.hasOnlyTested());
        System.out.println(order.getCoins().getCount() + " " + order.getLines(0).getName() + " " + order.getSizesMap());
        System.out.println(order.getExtension(Shop.note).getText());
        System.out.println(sorted(order.toByteArray()).equals(sorted(input.toByteArray())));
        System.out.println(sorted(order.toBuilder().setCard("c").clearTitle().build().toByteArray()));

        ByteString ring = field(1, field(1, field(1, field(2, of()))));
        for (ByteString record : List.of(
                field(13, ring), field(14, of()), field(105, ring), field(107, field(100, of())), field(14, of(8, 1)))) {
            validate(record);
        }

        Item item = Item.parseFrom(of(8, 1, 16, 9, 26, 1, 3).concat(field(536870911, of(7))));
        System.out.println(item.getKind() + " " + item.getFar().byteAt(0) + " " + sorted(item.toByteArray()));
    }
}
