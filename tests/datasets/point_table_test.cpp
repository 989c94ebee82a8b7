#include "datasets/clouds/point_table.h"

#include "tests/support.h"

namespace resurface {
namespace {

using namespace std::string_literals;

class PointTables : public testing::Test {
 protected:
  PointTable read(const std::string& bytes) const {
    writeFile(scratch_ / "points", bytes);
    return readPointTable(scratch_ / "points");
  }
  std::string refusal(const std::string& bytes) const {
    return errorOf(Error::Kind::BadInput, [&] { read(bytes); });
  }

  Scratch scratch_;
};

TEST_F(PointTables, EverySavedFormGivesTheSameNamesAndValues) {
  const std::string plyColumns = "element vertex 2\r\nproperty float x\r\nproperty short y\r\nend_header\r\n";
  for (
      const std::string& bytes :
      {"x y\n1.5 -2\n3 4\n"s, "\xEF\xBB\xBFX,Y\r\n1.5, -2\r\n\r\n3,4\r\n,\r\n"s, "# x y\r1.5\t-2\r3 +4e0 # last"s,
       "A scan of mine\n\"x\";\"y\";\n1.5;-2;\n3;4;\n"s, "//X Y\n2\n1.5 -2\n3 4\n"s,
       "ply\r\nformat ascii 1.0\r\ncomment element #1\r\n" + plyColumns + "1.5 -2\r\n3 4\r\n",
       "ply\nformat binary_big_endian 1.0\nelement face 1\nproperty list uchar uchar a\n" + plyColumns +
           "\2ab\x3f\xc0\0\0\xff\xfe\x40\x40\0\0\0\4"s,
       "# .PCD\nVERSION .7\nFIELDS x y\nSIZE 4 4\nTYPE F I\nCOUNT 2 1\nWIDTH 1\nHEIGHT 2\nDATA ascii\n1.5 9 -2\n3 9 4"s}) {
    const PointTable table = read(bytes);
    ASSERT_EQ(table.columns.size(), 2U) << bytes;
    ASSERT_TRUE(table.find("x") != nullptr && table.find("y") != nullptr) << bytes;
    EXPECT_THAT(table.find("x")->values, ElementsAre(1.5, 3));
    EXPECT_THAT(table.find("y")->values, ElementsAre(-2, 4));
  }
}

TEST_F(PointTables, CommasBetweenThousandsPartNoNumber) {
  for (const char* text : {"\"2,771.946\",\"-1,200,000.5\",3\n", "2,771.946\t-1,200,000.5\t3\n",
                           "2,771.946 -1,200,000.5 3\n", "2,771.946;-1,200,000.5;3\n", "\"2771.946,-1200000.5,3\"\n"}) {
    const PointTable table = read(text);
    ASSERT_EQ(table.columns.size(), 3U) << text;
    EXPECT_EQ(table.columns[0].values[0], 2771.946) << text;
    EXPECT_EQ(table.columns[1].values[0], -1200000.5) << text;
  }
  EXPECT_THAT(refusal("\"2,771\",\"1,5\"\n"), HasSubstr("\"2,771\" is not a number with a decimal point"));
  EXPECT_EQ(read("2,771.946\n").columns.size(), 2U) << "alone on its line, it is a point in the plane";
}

TEST_F(PointTables, MissingValuesAreNan) {
  const PointTable table = read("1,2,3\nNaN,,-inf\n");
  EXPECT_TRUE(std::isnan(table.columns[0].values[1]) && std::isnan(table.columns[1].values[1]));
  EXPECT_EQ(table.columns[2].values[1], -INFINITY);
  EXPECT_THAT(read("id,x,y\npost,1,2\n").find("y")->values, ElementsAre(2));
}

TEST_F(PointTables, FaultsNameTheLineAndTheCause) {
  EXPECT_THAT(refusal("1 2\n3 4 5\n"), AllOf(HasSubstr("points, line 2"), HasSubstr("3 columns")));
  EXPECT_THAT(refusal("1,5;2,5\n"), HasSubstr("\"1,5\" is not a number with a decimal point"));
  EXPECT_THAT(refusal("1,5 2,5\n"), HasSubstr("decimal point"));
  EXPECT_THAT(refusal("1,2\n#N/A,3\n"), HasSubstr("line 2: \"#N/A\" is not a number"));
  const std::string ply = "ply\nformat binary_little_endian 1.0\nelement vertex ";
  EXPECT_THAT(refusal(ply + "99999999999\nproperty float x\nend_header\n1234"), HasSubstr("cannot hold"));
  EXPECT_THAT(refusal(ply + "2\nproperty float x\nend_header\n123456"),
              AllOf(HasSubstr("is cut off"), testing::Not(HasSubstr("UTF-8"))));
  EXPECT_THAT(refusal(ply + "2\nproperty half x\nend_header\n"), HasSubstr("\"half\" is not a type"));
  EXPECT_THAT(refusal("FIELDS x\nSIZE 4\nTYPE F\nPOINTS 1\nDATA binary_compressed\n\2\0\0\0\4\0\0\0\xff\xff"s),
              HasSubstr("damaged"));
}

TEST_F(PointTables, SurviveEachFormatAndPclsConversions) {
  PointTable table;
  Random random(1);
  for (const char* name : {"x", "y", "z"}) {
    Column& column = table.columns.emplace_back(Column{name, Column::Type::Float, {}});
    for (int i = 0; i < 300; ++i) column.values.push_back(random.below(50) / 8.0);
  }
  for (const char* name : {"a.ply", "a.pcd", "a.csv", "a.xyz"}) writePointTable(scratch_ / name, table);
  ASSERT_EQ(runCommand({"pcl_ply2pcd", scratch_ / "a.ply", scratch_ / "b.pcd"}).status, 0);
  ASSERT_EQ(runCommand({"pcl_pcd2ply", scratch_ / "a.pcd", scratch_ / "b.ply"}).status, 0);
  ASSERT_EQ(runCommand({"pcl_convert_pcd_ascii_binary", scratch_ / "a.pcd", scratch_ / "c.pcd", "2"}).status, 0);
  ASSERT_THAT(readFile(scratch_ / "c.pcd"), HasSubstr("binary_compressed"));
  for (const char* name : {"a.ply", "a.pcd", "a.csv", "a.xyz", "b.pcd", "b.ply", "c.pcd"}) {
    const PointTable back = readPointTable(scratch_ / name);
    for (const Column& column : table.columns) EXPECT_EQ(back.find(column.name)->values, column.values) << name;
  }
}

}  // namespace
}  // namespace resurface
