import java.io.IOException;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Savepoint;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * A client for micro-seq with the five calls of the Java module's SeqApi. It needs only JDK 11 or
 * later: copy it into your project, and give it a package.
 *
 * <p>A call whose outcome is unknown is repeated with the same key or ticket, so it never draws
 * twice. Threads may share an instance, except one that {@link #in} has returned.
 */
public final class SeqApi {
    /** A draw that failed. */
    public static final class Failure extends RuntimeException {
        private static final long serialVersionUID = 1;

        /**
         * The server's name for the error, such as "contention". It is "uncertain" if no answer
         * came, and "database" if your own connection failed.
         */
        public final String error;

        Failure(String error, String message, Throwable cause) {
            super(error + ": " + message, cause);
            this.error = error;
        }
    }

    private static final int DEFAULT_LENGTH = 4;
    private static final int TRIES = 6;
    private static final long FIRST_PAUSE_MILLIS = 100;
    /** This must be longer than the backend's timeout. */
    private static final Duration TIMEOUT = Duration.ofSeconds(30);
    private static final Set<String> TRANSIENT = Set.of("uncertain", "unavailable", "busy");
    private static final HttpClient HTTP = HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1).connectTimeout(Duration.ofSeconds(5)).build();

    private final URI route;
    private final String token;
    private final Connection transaction;

    /** The url is the server's, such as "http://localhost:8080". The token may be null. */
    public SeqApi(String url, String token) {
        this(URI.create(url.replaceAll("/+$", "") + "/micro-seq/sequence/generate"), token, null);
    }

    private SeqApi(URI route, String token, Connection transaction) {
        this.route = route;
        this.token = token;
        this.transaction = transaction;
    }

    /**
     * Returns a client for gapless sequences, whose draws commit and roll back with the
     * connection's transaction. The connection must be to the database of the server's backend.
     */
    public SeqApi in(Connection connection) {
        return new SeqApi(route, token, Objects.requireNonNull(connection));
    }

    public String genSequence(String prefix) {
        return genSequence(prefix, DEFAULT_LENGTH, null);
    }

    public String genSequence(String prefix, String seqName) {
        return genSequence(prefix, DEFAULT_LENGTH, seqName);
    }

    public String genSequence(String prefix, Integer length, String seqName) {
        return genSequences(prefix, 1, length, seqName).get(0);
    }

    public List<String> genSequences(String prefix, Integer size, String seqName) {
        return genSequences(prefix, size, DEFAULT_LENGTH, seqName);
    }

    public List<String> genSequences(String prefix, Integer size, Integer length, String seqName) {
        Map<String, Object> params = new HashMap<>();
        params.put("prefix", prefix);
        params.put("size", size);
        params.put("length", length);
        params.put("seqName", seqName);
        return draw(params);
    }

    /** Draws with any parameters of /sequence/generate, such as Map.of("series", "invoice"). */
    public List<String> draw(Map<String, ?> params) {
        Map<String, Object> form = new HashMap<>(params);
        if (transaction == null) {
            form.putIfAbsent("key", UUID.randomUUID());
            return sendWithRetries(form);
        }
        try {
            return drawWithTicket(form);
        } catch (SQLException cause) {
            throw new Failure("database", cause.getMessage(), cause);
        }
    }

    private List<String> drawWithTicket(Map<String, Object> form) throws SQLException {
        if (transaction.getAutoCommit()) {
            throw new Failure("invalid", "a gapless draw needs autocommit turned off", null);
        }
        Savepoint before = transaction.setSavepoint();
        try {
            form.put("ticket", insertTicket());
            List<String> codes = sendWithRetries(form);
            transaction.releaseSavepoint(before);
            return codes;
        } catch (Failure failure) {
            // The server may have drawn. A later commit must not confirm a code that nobody got.
            transaction.rollback(before);
            throw failure;
        }
    }

    private String insertTicket() throws SQLException {
        String ticket = UUID.randomUUID().toString();
        String sql = transaction.getMetaData().getDatabaseProductName().equals("PostgreSQL")
                ? "INSERT INTO micro_seq_ticket (id) VALUES (?)"
                : "INSERT INTO micro_seq_ticket (id, session) VALUES (?, CONNECTION_ID())";
        try (PreparedStatement insert = transaction.prepareStatement(sql)) {
            insert.setString(1, ticket);
            insert.executeUpdate();
        }
        return ticket;
    }

    private List<String> sendWithRetries(Map<String, Object> form) {
        HttpRequest request = request(form);
        try {
            for (int tries = 1;; tries++) {
                try {
                    return send(request);
                } catch (Failure failure) {
                    if (tries == TRIES || !TRANSIENT.contains(failure.error)) {
                        throw failure;
                    }
                }
                Thread.sleep(FIRST_PAUSE_MILLIS << (tries - 1));
            }
        } catch (InterruptedException cause) {
            Thread.currentThread().interrupt();
            throw new Failure("uncertain", "the thread was interrupted", cause);
        }
    }

    private HttpRequest request(Map<String, Object> form) {
        String body = form.entrySet().stream().filter(param -> param.getValue() != null)
                .map(param -> encode(param.getKey()) + "=" + encode(param.getValue()))
                .collect(Collectors.joining("&"));
        HttpRequest.Builder request = HttpRequest.newBuilder(route).timeout(TIMEOUT)
                .header("Content-Type", "application/x-www-form-urlencoded")
                .header("Accept", "text/plain").POST(HttpRequest.BodyPublishers.ofString(body));
        if (token != null) {
            request.header("Authorization", "Bearer " + token);
        }
        return request.build();
    }

    private static String encode(Object value) {
        return URLEncoder.encode(value.toString(), StandardCharsets.UTF_8);
    }

    private List<String> send(HttpRequest request) throws InterruptedException {
        HttpResponse<String> reply;
        try {
            reply = HTTP.send(request, HttpResponse.BodyHandlers.ofString(StandardCharsets.UTF_8));
        } catch (IOException cause) {
            throw new Failure("uncertain", "no answer from " + route + ": " + cause, cause);
        }
        if (reply.statusCode() == 200) {
            return reply.body().lines().collect(Collectors.toList());
        }
        // A proxy's error has no envelope. After its 502 or 504, the server may still have drawn.
        String fallback = reply.statusCode() >= 500 ? "uncertain" : "invalid";
        throw new Failure(member(reply.body(), "error", fallback),
                member(reply.body(), "msg", "status " + reply.statusCode() + " from " + route),
                null);
    }

    /** Reads a text member of the server's error envelope, which is flat JSON. */
    private static String member(String json, String name, String fallback) {
        Matcher found = Pattern.compile("\"" + name + "\":\"((?:[^\"\\\\]++|\\\\.)*+)\"")
                .matcher(json);
        return found.find() ? found.group(1).replaceAll("\\\\([\"\\\\])", "$1") : fallback;
    }
}
