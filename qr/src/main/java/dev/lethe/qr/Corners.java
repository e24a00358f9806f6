package dev.lethe.qr;

import com.google.zxing.ResultPoint;
import com.google.zxing.common.BitMatrix;
import com.google.zxing.common.PerspectiveTransform;
import com.google.zxing.qrcode.detector.FinderPattern;
import java.util.ArrayList;
import java.util.List;

/** Three finder patterns that may be one code's, and the grids of modules that would fit them. */
final class Corners {
  private static final int FEWEST_MODULES = 25;
  private static final int MOST_MODULES = 85;

  /** How far perspective may move the fourth corner from where a parallelogram has it. */
  private static final int REACH_MODULES = 18;

  private static final int STEPS_PER_MODULE = 3;

  private final BitMatrix image;
  private final FinderPattern bottomLeft;
  private final FinderPattern topLeft;
  private final FinderPattern topRight;

  /** Maps the modules of a code with this many a side into the picture. */
  record Grid(int modules, PerspectiveTransform transform) {}

  Corners(BitMatrix image, FinderPattern... three) {
    ResultPoint.orderBestPatterns(three);
    this.image = image;
    this.bottomLeft = three[0];
    this.topLeft = three[1];
    this.topRight = three[2];
  }

  /** Returns none for most triples, and usually one for a real code. */
  List<Grid> grids() {
    List<Grid> grids = new ArrayList<>();
    float width = ResultPoint.distance(topLeft, topRight);
    float height = ResultPoint.distance(topLeft, bottomLeft);
    float diagonal = ResultPoint.distance(topRight, bottomLeft);
    if (!near(width, height) || !near(diagonal * diagonal, width * width + height * height)) {
      return grids;
    }
    for (int modules = FEWEST_MODULES; modules <= MOST_MODULES; modules += 4) {
      if (near((modules - 7) * topLeft.getEstimatedModuleSize(), width)
          && (counted(topRight, bottomLeft, modules) == modules
              || counted(bottomLeft, topRight, modules) == modules)) {
        for (ResultPoint fourth : alignmentPatterns(modules)) {
          grids.add(grid(modules, fourth));
        }
      }
    }
    return grids;
  }

  static boolean near(float one, float other) {
    return one < 1.7f * other && other < 1.7f * one;
  }

  /**
   * Counts the modules a side by the timing pattern that leads to {@code end}. It lies three
   * modules from the finders' centres towards {@code other}, and perspective leaves its count.
   */
  private int counted(FinderPattern end, FinderPattern other, int modules) {
    float shift =
        3
            * 2
            / ((modules - 7) * (topLeft.getEstimatedModuleSize() + other.getEstimatedModuleSize()));
    int steps = (modules - 7) * STEPS_PER_MODULE;
    int darkRuns = 0;
    boolean wasDark = false;
    for (int step = 0; step <= steps; step++) {
      float along = (float) step / steps;
      float across =
          shift
              * ((1 - along) * topLeft.getEstimatedModuleSize()
                  + along * end.getEstimatedModuleSize());
      boolean dark = isDark(end, along, other, across);
      darkRuns += dark && !wasDark ? 1 : 0;
      wasDark = dark;
    }
    return 2 * darkRuns + 11;
  }

  /** Returns the middle of each alignment pattern near the fourth corner. */
  private List<ResultPoint> alignmentPatterns(int modules) {
    float module = 1f / (modules - 7);
    float expected = 1 - 3 * module;
    int reach = REACH_MODULES * STEPS_PER_MODULE;
    List<Cluster> clusters = new ArrayList<>();
    for (int row = -reach; row <= reach; row++) {
      for (int column = -reach; column <= reach; column++) {
        float right = expected + column * module / STEPS_PER_MODULE;
        float down = expected + row * module / STEPS_PER_MODULE;
        if (isAlignmentPattern(right, down, module)) {
          join(clusters, at(topRight, right, bottomLeft, down));
        }
      }
    }
    List<ResultPoint> middles = new ArrayList<>();
    clusters.forEach(cluster -> middles.add(cluster.middle()));
    return middles;
  }

  private void join(List<Cluster> clusters, ResultPoint point) {
    for (Cluster cluster : clusters) {
      if (ResultPoint.distance(cluster.middle(), point) < 2 * topLeft.getEstimatedModuleSize()) {
        cluster.add(point);
        return;
      }
    }
    clusters.add(new Cluster().add(point));
  }

  /** Looks for five by five modules, dark but for the ring around the middle one. */
  private boolean isAlignmentPattern(float right, float down, float module) {
    int wrong = 0;
    for (int i = 0; i < 25 && wrong <= 2; i++) {
      int x = i % 5 - 2;
      int y = i / 5 - 2;
      boolean ring = Math.max(Math.abs(x), Math.abs(y)) == 1;
      wrong += isDark(topRight, right + x * module, bottomLeft, down + y * module) == ring ? 1 : 0;
    }
    return wrong <= 2;
  }

  private Grid grid(int modules, ResultPoint fourth) {
    float far = modules - 3.5f;
    return new Grid(
        modules,
        PerspectiveTransform.quadrilateralToQuadrilateral(
            3.5f,
            3.5f,
            far,
            3.5f,
            far - 3,
            far - 3,
            3.5f,
            far,
            topLeft.getX(),
            topLeft.getY(),
            topRight.getX(),
            topRight.getY(),
            fourth.getX(),
            fourth.getY(),
            bottomLeft.getX(),
            bottomLeft.getY()));
  }

  private boolean isDark(ResultPoint one, float toOne, ResultPoint other, float toOther) {
    ResultPoint point = at(one, toOne, other, toOther);
    int x = (int) point.getX();
    int y = (int) point.getY();
    return x >= 0 && y >= 0 && x < image.getWidth() && y < image.getHeight() && image.get(x, y);
  }

  /** Goes from the top left finder a share of the way to each of two others. */
  private ResultPoint at(ResultPoint one, float toOne, ResultPoint other, float toOther) {
    float stay = 1 - toOne - toOther;
    return new ResultPoint(
        stay * topLeft.getX() + toOne * one.getX() + toOther * other.getX(),
        stay * topLeft.getY() + toOne * one.getY() + toOther * other.getY());
  }

  private static final class Cluster {
    private float sumX;
    private float sumY;
    private int count;

    Cluster add(ResultPoint point) {
      sumX += point.getX();
      sumY += point.getY();
      count++;
      return this;
    }

    ResultPoint middle() {
      return new ResultPoint(sumX / count, sumY / count);
    }
  }
}
