package dev.lethe.chaos.proxy;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.net.Socket;
import java.util.Random;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;

/** Reads the server's side of PostgreSQL's wire protocol, without TLS, and spoils some answers. */
public final class DatabaseProxy extends Proxy {
  private static final int COMMAND_COMPLETE = 'C';
  private static final int ERROR = 'E';
  private static final int NOTICE = 'N';
  private static final Pattern WRITE = Pattern.compile("(INSERT|UPDATE|DELETE|COPY) .*");
  private static final byte[] CONFLICT =
      "SERROR\0C40001\0Mcould not serialize access (injected)\0\0".getBytes(UTF_8);

  /** A full disk, or the crash of another of the server's processes that it leads to. */
  private static final Pattern DISK_FULL = Pattern.compile("\0C(53100|57P02)\0");

  private final AtomicLong diskErrors = new AtomicLong();
  private final Random random;
  private volatile double cutChance;
  private volatile double conflictChance;

  public DatabaseProxy(long seed) throws IOException {
    random = new Random(seed);
    listen();
  }

  /** Cuts connections once the server has committed a change, before the client hears of it. */
  public void cutCommits(double chance) {
    cutChance = chance;
  }

  /** Answers statements that write with 40001, which makes the client roll them back. */
  public void raiseConflicts(double chance) {
    conflictChance = chance;
  }

  /** Returns how often the server itself has told a client of a full disk. */
  public long diskErrors() {
    return diskErrors.get();
  }

  @Override
  void forwardAnswers(Socket client, Socket upstream) throws IOException {
    DataInputStream in = new DataInputStream(new BufferedInputStream(upstream.getInputStream()));
    DataOutputStream out = new DataOutputStream(new BufferedOutputStream(client.getOutputStream()));
    boolean wrote = false;
    for (int type = in.read(); type >= 0; type = in.read()) {
      byte[] body = in.readNBytes(in.readInt() - Integer.BYTES);
      if ((type == ERROR || type == NOTICE) && DISK_FULL.matcher(new String(body, UTF_8)).find()) {
        diskErrors.incrementAndGet();
      }
      String tag = type == COMMAND_COMPLETE ? new String(body, UTF_8).trim() : "";
      if (WRITE.matcher(tag).matches()) {
        wrote = true;
        if (random.nextDouble() < conflictChance) {
          countInjection();
          type = ERROR;
          body = CONFLICT;
        }
      } else if (tag.equals("COMMIT") && wrote && random.nextDouble() < cutChance) {
        countInjection();
        return;
      } else if (tag.equals("COMMIT") || tag.equals("ROLLBACK")) {
        wrote = false;
      }
      out.write(type);
      out.writeInt(Integer.BYTES + body.length);
      out.write(body);
      if (in.available() == 0) {
        out.flush();
      }
    }
  }
}
