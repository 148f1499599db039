import java.io.File;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.uima.UIMAFramework;
import org.apache.uima.analysis_component.CasAnnotator_ImplBase;
import org.apache.uima.analysis_engine.AnalysisEngine;
import org.apache.uima.analysis_engine.AnalysisEngineDescription;
import org.apache.uima.cas.CAS;
import org.apache.uima.cas.Type;
import org.apache.uima.cas.impl.XmiCasDeserializer;
import org.apache.uima.cas.impl.XmiCasSerializer;
import org.apache.uima.cas.text.AnnotationFS;
import org.apache.uima.util.XMLInputSource;

/** A UIMA annotator that marks symbols such as p53, with a main method that runs it from one folder to another. */
public class Symbols extends CasAnnotator_ImplBase {
    @Override
    public void process(CAS cas) {
        Type type = cas.getTypeSystem().getType(System.getProperty("type"));
        Matcher symbols = Pattern.compile("[A-Za-z]+\\d+").matcher(cas.getDocumentText());
        while (symbols.find()) {
            AnnotationFS symbol = cas.createAnnotation(type, symbols.start(), symbols.end());
            symbol.setStringValue(type.getFeatureByBaseName("label"), "gene");
            cas.addFsToIndexes(symbol);
        }
    }

    public static void main(String[] folders) throws Exception {
        AnalysisEngineDescription description =
                UIMAFramework.getResourceSpecifierFactory().createAnalysisEngineDescription();
        description.setFrameworkImplementation("org.apache.uima.java");
        description.setPrimitive(true);
        description.setAnnotatorImplementationName("Symbols");
        XMLInputSource types = new XMLInputSource(new File(folders[0], "TypeSystem.xml"));
        description.getAnalysisEngineMetaData()
                .setTypeSystem(UIMAFramework.getXMLParser().parseTypeSystemDescription(types));
        AnalysisEngine engine = UIMAFramework.produceAnalysisEngine(description);
        CAS cas = engine.newCAS();
        for (File file : new File(folders[0]).listFiles((folder, name) -> name.endsWith(".xmi"))) {
            try (InputStream in = new FileInputStream(file);
                    OutputStream out = new FileOutputStream(new File(folders[1], file.getName()))) {
                XmiCasDeserializer.deserialize(in, cas);
                engine.process(cas);
                XmiCasSerializer.serialize(cas, out);
            }
            cas.reset();
        }
    }
}
