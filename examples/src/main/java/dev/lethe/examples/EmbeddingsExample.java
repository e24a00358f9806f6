package dev.lethe.examples;

import dev.langchain4j.data.document.Document;
import dev.langchain4j.data.segment.TextSegment;
import dev.langchain4j.rag.content.retriever.ContentRetriever;
import dev.langchain4j.rag.content.retriever.EmbeddingStoreContentRetriever;
import dev.langchain4j.rag.query.Query;
import dev.langchain4j.store.embedding.EmbeddingStore;
import dev.langchain4j.store.embedding.EmbeddingStoreIngestor;
import dev.lethe.agents.langchain4j.LetheEmbeddingStore;
import dev.lethe.client.LetheApi;
import dev.lethe.client.SubjectScope;
import dev.lethe.core.command.Command;
import java.net.URI;
import java.util.List;
import java.util.function.Supplier;

/** LangChain4j's own ingestor and retriever, on a store from which a person can be erased. */
final class EmbeddingsExample {
  private EmbeddingsExample() {}

  static void run(URI server, String token) {
    LetheApi lethe = new LetheApi(server, token);
    EmbeddingStore<TextSegment> store = new LetheEmbeddingStore(lethe);
    LetterCounts model = new LetterCounts();
    EmbeddingStoreIngestor ingestor =
        EmbeddingStoreIngestor.builder().embeddingModel(model).embeddingStore(store).build();
    ContentRetriever retriever = new EmbeddingStoreContentRetriever(store, model, 1);
    Supplier<List<String>> recall =
        () ->
            retriever.retrieve(Query.from("peanut allergy")).stream()
                .map(content -> content.textSegment().text())
                .toList();

    SubjectScope alice = SubjectScope.of(Examples.someone()).withBasis("consent");
    alice.run(
        () ->
            ingestor.ingest(Document.from("Allergic to peanuts"), Document.from("Lives in Oslo")));
    System.out.println("Alice: " + alice.get(recall));
    System.out.println("Someone else: " + SubjectScope.of(Examples.someone()).get(recall));

    lethe.send(Command.erase(alice.subject()).withBasis("gdpr-17"));
    System.out.println("Alice, erased: " + alice.get(recall));
  }
}
