import com.sun.net.httpserver.HttpServer;
import java.io.*;
import java.net.*;
import java.nio.file.Files;
import java.util.*;
import java.util.concurrent.*;
import java.util.zip.GZIPOutputStream;
import okhttp3.*;
import okio.*;

/** Uses OkHttp against a server of its own on the loopback interface. */
public class OkHttpClientDemo {
    public static void main(String[] args) throws Exception {
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.createContext("/", exchange -> {
            String text = exchange.getRequestMethod() + " " + exchange.getRequestHeaders().getFirst("X-Note") + " "
                + new String(exchange.getRequestBody().readAllBytes());
            exchange.getResponseHeaders().add("Content-Encoding", "gzip");
            exchange.getResponseHeaders().add("Cache-Control", "max-age=600");
            exchange.getResponseHeaders().add("Set-Cookie", "flavour=oat; Path=/");
            exchange.getResponseHeaders().add("Location", "/there");
            exchange.sendResponseHeaders(exchange.getRequestURI().getPath().equals("/moved") ? 302 : 200, 0);
            try (OutputStream out = new GZIPOutputStream(exchange.getResponseBody())) {
                out.write(text.getBytes());
            }
        });
        server.start();
        Cache cache = new Cache(Files.createDirectories(java.nio.file.Path.of(args[0])).toFile(), 1 << 20);
        OkHttpClient client = new OkHttpClient.Builder()
            .proxy(Proxy.NO_PROXY)
            .cache(cache)
            .addInterceptor(chain -> chain.proceed(chain.request().newBuilder().header("X-Note", "intercepted").build()))
            .build();
        try {
            HttpUrl root = new HttpUrl.Builder().scheme("http").host(server.getAddress().getHostString()).port(server.getAddress().getPort()).build();
            for (String path : List.of("/a", "/a", "/moved")) {
                try (Response response = client.newCall(new Request.Builder().url(root.resolve(path)).build()).execute()) {
                    System.out.println(response.code() + " " + response.request().url().encodedPath() + " " + response.body().source().readUtf8()
                        + " " + (response.cacheResponse() != null) + " " + Cookie.parseAll(root, response.headers()));
                }
            }
            RequestBody streamed = new RequestBody() {
                @Override public MediaType contentType() { return MediaType.get("text/plain"); }
                @Override public void writeTo(BufferedSink sink) throws IOException { sink.write(ByteString.encodeUtf8("tea").sha256().base64().getBytes()); }
            };
            RequestBody parts = new MultipartBody.Builder("edge").addPart(streamed).addPart(new FormBody.Builder().add("a b", "c&d").build()).build();
            CompletableFuture<String> answer = new CompletableFuture<>();
            client.newCall(new Request.Builder().url(root).post(parts).build()).enqueue(new Callback() {
                @Override public void onFailure(Call call, IOException error) { answer.completeExceptionally(error); }
                @Override public void onResponse(Call call, Response response) throws IOException { answer.complete(response.body().string()); }
            });
            System.out.println(answer.get(60, TimeUnit.SECONDS));
            Headers.of("One", "1", "Two", "2").forEach(pair -> System.out.println(pair.getFirst() + "=" + pair.getSecond()));
            // This only reads OkHttp's list of public suffixes.
            System.out.println(HttpUrl.get("https://shop.example.co.uk/").topPrivateDomain() + " " + new Buffer().writeUtf8("hex").readByteString().hex());
            System.out.println(cache.hitCount() + " " + client.protocols() + " " + Credentials.basic("user", "word"));
        } finally {
            cache.delete();
            client.dispatcher().executorService().shutdown();
            server.stop(0);
        }
    }
}
