import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.util.Arrays;
import org.apache.uima.UIMAFramework;
import org.apache.uima.cas.ArrayFS;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.FeatureStructure;
import org.apache.uima.cas.Type;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.resource.metadata.TypeSystemDescription;
import org.apache.uima.util.CasCreationUtils;
import org.apache.uima.util.XMLInputSource;

/**
 * RoundTrip SOURCE TARGET loads a folder of XMI with Apache UIMA and prints each mention's file, layer, label and
 * covered text. It then marks each "Zrp" in a layer of its own, and writes the files and their types to TARGET.
 */
public class RoundTrip {
  public static void main(String[] arguments) throws Exception {
    File source = new File(arguments[0]);
    File target = new File(arguments[1]);
    PrintStream out = new PrintStream(System.out, true, "UTF-8");
    TypeSystemDescription types =
        UIMAFramework.getXMLParser().parseTypeSystemDescription(new XMLInputSource(new File(source, "TypeSystem.xml")));
    CAS cas = CasCreationUtils.createCas(types, null, null);
    Type mention = cas.getTypeSystem().getType("spanbench.Mention");
    File[] files = source.listFiles((folder, name) -> name.endsWith(".xmi"));
    Arrays.sort(files);
    for (File file : files) {
      cas.reset();
      try (InputStream stream = new FileInputStream(file)) {
        XmiCasDeserializer.deserialize(stream, cas, false);
      }
      for (AnnotationFS found : cas.getAnnotationIndex(mention)) {
        String layer = found.getStringValue(mention.getFeatureByBaseName("layer"));
        String label = found.getStringValue(mention.getFeatureByBaseName("label"));
        out.print(String.join("\t", file.getName(), layer, label, covered(found)) + "\0");
      }
      String text = cas.getDocumentText();
      for (int at = text.indexOf("Zrp"); at >= 0; at = text.indexOf("Zrp", at + 1)) {
        AnnotationFS added = cas.createAnnotation(mention, at, at + 3);
        added.setStringValue(mention.getFeatureByBaseName("layer"), "java");
        added.setStringValue(mention.getFeatureByBaseName("label"), "Gene");
        cas.addFsToIndexes(added);
      }
      try (OutputStream stream = new FileOutputStream(new File(target, file.getName()))) {
        XmiCasSerializer.serialize(cas, stream);
      }
    }
    try (OutputStream stream = new FileOutputStream(new File(target, "TypeSystem.xml"))) {
      types.toXML(stream);
    }
  }

  /** The pieces of a discontinuous mention are joined by a bar. */
  private static String covered(AnnotationFS mention) {
    ArrayFS fragments = (ArrayFS) mention.getFeatureValue(mention.getType().getFeatureByBaseName("fragments"));
    if (fragments == null) {
      return mention.getCoveredText();
    }
    StringBuilder joined = new StringBuilder();
    for (FeatureStructure fragment : fragments.toArray()) {
      joined.append(joined.length() > 0 ? "|" : "").append(((AnnotationFS) fragment).getCoveredText());
    }
    return joined.toString();
  }
}
