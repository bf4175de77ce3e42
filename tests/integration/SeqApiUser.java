import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.Map;

/** Takes URL TOKEN JDBC_URL, runs a step for each line of input, and prints a line for each. */
public class SeqApiUser {
    public static void main(String[] args) throws Exception {
        SeqApi api = new SeqApi(args[0], args[1]);
        var input = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        var output = new PrintStream(System.out, true, StandardCharsets.UTF_8);
        try (Connection db = DriverManager.getConnection(args[2])) {
            for (String line; (line = input.readLine()) != null;) {
                try {
                    output.println(step(api, db, line.split(" ")));
                } catch (SeqApi.Failure failure) {
                    output.println(failure.getMessage());
                }
            }
        }
    }

    static Object step(SeqApi api, Connection db, String[] words) throws Exception {
        switch (words[0]) {
        case "five":
            return String.join(" ", api.genSequence("A"), api.genSequence("B&=", "订单 +"),
                    api.genSequence("C", 6, "Six"), api.genSequences("D", 2, "Two").toString(),
                    api.genSequences("E", 2, 5, null).toString(),
                    api.genSequences("F", 0, null).toString(),
                    api.genSequences("订", null, null, null).toString());
        case "draw":
            return api.draw(Map.of(words[1], words[2]));
        case "join":
            return api.in(db).genSequence(words[1]);
        case "begin":
            db.setAutoCommit(false);
            return "ok";
        case "commit":
            db.commit();
            return "ok";
        case "rollback":
            db.rollback();
            return "ok";
        default:
            throw new IllegalArgumentException(words[0]);
        }
    }
}
