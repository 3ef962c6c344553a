package toolbox;

import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.function.Predicate;

/** Rows of text. */
public class Table {
    private final List<List<String>> rows = new ArrayList<>();

    public void add(String... cells) {
        rows.add(List.of(cells));
    }

    public void sortBy(int column) {
        rows.sort(Comparator.comparing(row -> row.get(column)));
    }

    public void retain(int column, Predicate<String> test) {
        rows.removeIf(row -> !test.test(row.get(column)));
    }

    public String render(Format format) {
        StringBuilder text = new StringBuilder();
        for (List<String> row : rows) {
            text.append(format.line(row)).append('\n');
        }
        return text.toString();
    }
}
