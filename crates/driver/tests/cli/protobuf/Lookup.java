package com.google.protobuf;

import com.google.protobuf.GeneratedMessageLite.GeneratedExtension;
import shop.*;

@SuppressWarnings("unchecked")
public final class Lookup extends ExtensionRegistryLite {
    public Lookup() { super(true); }

    @Override
    public <T extends MessageLite> GeneratedExtension<T, ?> findLiteExtensionByNumber(T host, int number) {
        Object found = null;
        for (int part = 0; part < 2 && found == null; part++) {
            if (part == 0 && host instanceof Order) found = findLiteExtensionByNumberOfOrder(host, number);
            else if (host instanceof Unused && number == 100) found = Shop.guest;
            else if (host instanceof Carrier && number == 100) found = Shop.cargo;
        }
        return (GeneratedExtension<T, ?>) found;
    }

    private static GeneratedExtension<?, ?> findLiteExtensionByNumberOfOrder(MessageLite host, int number) {
        return switch (number) {
            case 100 -> Shop.note;
            case 101 -> Shop.unused;
            case 102 -> Shop.unusedList;
            case 103 -> Shop.unusedColor;
            case 104 -> Shop.unusedText;
            case 105 -> Shop.ringed;
            case 106 -> Shop.tally;
            case 107 -> Shop.carrier;
            case 110 -> Note.lodger;
            default -> null;
        };
    }
}
