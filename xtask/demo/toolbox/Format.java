package toolbox;

import static java.util.stream.Collectors.joining;

import java.util.List;

/** Turns a row into a line. Only the formats that a program creates stay in its jar. */
public abstract class Format {
    abstract String line(List<String> row);

    public static Format columns(int width) {
        return new Format() {
            @Override
            String line(List<String> row) {
                return row.stream().map(cell -> cell + " ".repeat(width - cell.length())).collect(joining()).strip();
            }
        };
    }

    public static Format csv() {
        return new Format() {
            @Override
            String line(List<String> row) {
                return row.stream().map(cell -> '"' + cell.replace("\"", "\"\"") + '"').collect(joining(","));
            }
        };
    }

    public static Format html() {
        return new Format() {
            @Override
            String line(List<String> row) {
                return row.stream()
                        .map(cell -> cell.replace("&", "&amp;").replace("<", "&lt;"))
                        .collect(joining("</td><td>", "<tr><td>", "</td></tr>"));
            }
        };
    }

    public static Format markdown() {
        return new Format() {
            @Override
            String line(List<String> row) {
                return row.stream().map(cell -> cell.replace("|", "\\|")).collect(joining(" | ", "| ", " |"));
            }
        };
    }
}
