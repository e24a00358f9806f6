package dev.lethe.agents.model;

import dev.langchain4j.model.bedrock.BedrockChatModel;
import dev.langchain4j.model.chat.ChatModel;
import dev.langchain4j.model.openai.OpenAiChatModel;
import dev.lethe.core.LetheException;
import java.net.URI;
import software.amazon.awssdk.services.bedrockruntime.BedrockRuntimeClient;

/** A chat model that can call tools, and the name under which its answers are reported. */
public record Provider(String name, ChatModel model) {
  /** Uses the Converse API. The client has the region, the credentials and the retries. */
  public static Provider bedrock(BedrockRuntimeClient client, String modelId) {
    return new Provider(
        "bedrock/" + modelId,
        BedrockChatModel.builder().client(client).modelId(modelId).maxRetries(0).build());
  }

  /**
   * Uses the Chat Completions API.
   *
   * @param baseUrl what comes before {@code /chat/completions}
   */
  public static Provider openAiCompatible(URI baseUrl, String apiKey, String model) {
    if (baseUrl.getHost() == null) {
      throw new LetheException("a provider's URL needs a scheme and a host");
    }
    return new Provider(
        baseUrl.getHost() + "/" + model,
        OpenAiChatModel.builder()
            .baseUrl(baseUrl.toString())
            .apiKey(apiKey.strip())
            .modelName(model)
            // LangChain4j would log each failure that it retries, and one can quote the request.
            .maxRetries(0)
            .build());
  }
}
