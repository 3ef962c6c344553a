import java.net.URI;
import org.apache.catalina.startup.Tomcat;

/** Deploys a war in Tomcat, and prints its answer to one request. */
public class Server {
    public static void main(String[] args) throws Exception {
        Tomcat tomcat = new Tomcat();
        tomcat.setPort(0);
        tomcat.getConnector().setProperty("address", "127.0.0.1");
        tomcat.setAddDefaultWebXmlToWebapp(false);
        tomcat.getHost().getAppBaseFile().mkdirs();
        tomcat.addWebapp("", args[0]);
        tomcat.start();
        try {
            URI page = URI.create("http://127.0.0.1:" + tomcat.getConnector().getLocalPort() + "/price?90");
            System.out.print(new String(page.toURL().openStream().readAllBytes()));
        } finally {
            tomcat.stop();
            tomcat.destroy();
        }
    }
}
