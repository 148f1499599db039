import com.aliasi.chunk.Chunker;
import com.aliasi.util.AbstractExternalizable;
import java.io.BufferedReader;
import java.io.File;
import java.io.InputStreamReader;
import java.io.PrintStream;
import java.nio.charset.StandardCharsets;

/** Chunks each line of stdin with a LingPipe model, and prints the form of its tutorial. */
public class LingPipeDriver {
    public static void main(String[] arguments) throws Exception {
        Chunker chunker = (Chunker) AbstractExternalizable.readObject(new File(arguments[0]));
        BufferedReader in = new BufferedReader(new InputStreamReader(System.in, StandardCharsets.UTF_8));
        PrintStream out = new PrintStream(System.out, false, "UTF-8");
        for (String line; (line = in.readLine()) != null; ) {
            out.println("Chunking=" + chunker.chunk(line));
        }
        out.flush();
    }
}
