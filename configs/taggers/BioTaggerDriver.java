import edu.upenn.cis.taggers.gene.GeneTagger;
import java.io.BufferedReader;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/**
 * Tags each line of stdin with Penn BioTagger, whose own batch tool gives no spans.
 * The arguments are the model and the file to write.
 */
public class BioTaggerDriver {
    public static void main(String[] arguments) throws Exception {
        GeneTagger tagger = new GeneTagger(arguments[0]);
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        try (PrintStream out = new PrintStream(arguments[1], "UTF-8")) {
            for (String line; (line = in.readLine()) != null; ) {
                out.println(tagger.tag(line));
            }
        }
    }
}
