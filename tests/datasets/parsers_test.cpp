#include "tests/datasets/parsers.h"

#include "datasets/photos/photo_file.h"
#include "datasets/render/scene.h"
#include "tests/exif_writer.h"
#include "tests/support.h"

namespace resurface {
namespace {

std::string mutated(std::string bytes, Random& random) {
  constexpr std::array kWords{"-1", "0",  "nan", "1e999", "99999999999", "2147483648",
                              "\r", "\n", " ",   ",",     "#",           "\xFF\xFF\xFF\x7F"};
  for (int change = random.below(3); change >= 0 && !bytes.empty(); --change) {
    const size_t at = random.below(bytes.size());
    const int kind = random.below(4);
    if (kind == 0) bytes[at] = static_cast<char>(random.below(256));
    if (kind == 1) bytes.erase(at, random.below(12));
    if (kind >= 2) bytes.replace(at, random.below(4), kWords.at(random.below(kWords.size())));
  }
  return bytes;
}

TEST(Parsers, AcceptTheirSamplesAndRefuseDamageOnlyWithAnError) {
  for (const Parser& parser : allParsers()) {
    const Scratch scratch;
    ASSERT_TRUE(parser.accepts(scratch / "", parser.sample())) << parser.name;
    int refused = 0;
    for (uint32_t seed = 0; seed < 400; ++seed) {
      Random random(seed);
      EXPECT_NO_THROW(refused += parser.accepts(scratch / "", mutated(parser.sample(), random)) ? 0 : 1)
          << parser.name << seed;
    }
    EXPECT_GT(refused, 0) << parser.name;
  }
}

TEST(Parsers, ADamagedPhotoGivesPixelsOrAReason) {
  const std::string jpeg =
      ExifWriter().position(45, 7, 100).insertInto(encodeJpeg(scene::render(scene::orbit(1, 32)[0]), 50));
  for (uint32_t seed = 0; seed < 1000; ++seed) {
    Random random(seed);
    const LoadedPhoto photo = decodePhoto(mutated(jpeg, random));
    ASSERT_NE(photo.pixels.pixels.empty(), photo.problem.empty()) << seed;
  }
}

}  // namespace
}  // namespace resurface
