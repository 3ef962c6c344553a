package jarpress.common;

/** A failure whose message is complete, and meant for the user of the build. */
public final class JarpressException extends Exception {
    private static final long serialVersionUID = 1;

    public JarpressException(String message) {
        super(message);
    }
}
