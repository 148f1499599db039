import abner.Tagger;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Tags each line of stdin with ABNER. It prints IOB, because ABNER's other forms merge neighbouring mentions. */
public class AbnerDriver {
    public static void main(String[] arguments) throws Exception {
        Tagger tagger = new Tagger(Tagger.class.getField(arguments[0]).getInt(null));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, false, "UTF-8");
        for (String line; (line = in.readLine()) != null; ) {
            out.println(tagger.tagIOB(line));
        }
        out.flush();
    }
}
