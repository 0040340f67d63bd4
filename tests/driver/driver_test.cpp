#include <gtest/gtest.h>

#include "emu/support/files.h"
#include "emu/support/strings.h"
#include "tools/common/failure.h"
#include "tools/common/installation.h"
#include "tools/common/process.h"
#include "tools/driver/dependencies.h"
#include "tools/driver/precompiled.h"
#include "tools/nvcc/explanation.h"
#include "tools/nvcc/fix_its.h"
#include "tools/nvcc/flags.h"
#include "tools/nvcc/request.h"

namespace warpsan::driver {
namespace {

using namespace nvcc;

// Works in a folder that holds a.cu.
class Flags : public testing::Test {
 protected:
  Flags() {
    fs::current_path(folder_.path());
    touch("a.cu");
  }
  ~Flags() override { fs::current_path(start_); }

  static void touch(const fs::path& path, std::string_view content = "") {
    fs::create_directories(fs::absolute(path).parent_path());
    warpsan::write_file(path, content);
  }

  static Request parse(const std::string& line) {
    return parse_request(split_words(line + " a.cu", WordSyntax::shell));
  }

  static Words linker_words(const std::string& line) {
    Words words;
    for (const Input& input : parse(line).inputs) words.push_back(input.word);
    return words;
  }

  static std::string refusal(const std::string& line) {
    try {
      parse(line);
    } catch (const Failure& failure) {
      return std::to_string(failure.status()) + " " + failure.what();
    }
    return "accepted";
  }

 private:
  fs::path start_ = fs::current_path();
  TemporaryFolder folder_{fs::temp_directory_path()};
};

TEST_F(Flags, ChoosesTheArchitectureThatTheDeviceWouldLoad) {
  EXPECT_EQ(parse("").architecture, 90);
  EXPECT_EQ(parse("-arch=native").architecture, 90);
  EXPECT_EQ(parse("-arch sm_75").architecture, 75);
  EXPECT_EQ(parse("--gpu-architecture=sm_120a").architecture, 120);
  EXPECT_EQ(parse("-gencode arch=compute_80,code=sm_86").architecture, 80);
  EXPECT_EQ(parse("--generate-code=arch=compute_70,code=[compute_70,sm_70] -gencode=arch=compute_89,code=sm_89 "
                  "-gencode arch=compute_100,code=sm_100")
                .architecture,
            89);
}

TEST_F(Flags, TakesEverySpellingOfAValue) {
  EXPECT_EQ(parse("-Ia -I b -I=c --include-path d --include-path=e,f").include_folders,
            (Words{"a", "b", "c", "d", "e", "f"}));
  EXPECT_EQ(parse("-DA=1,B -D C=1,2,3 '-DD=x\\,y' -UA").macros, (Words{"-DA=1", "-DB", "-DC=1,2,3", "-DD=x,y", "-UA"}));
  EXPECT_EQ(parse_request({"-DL=a,b", "a.cu"}, Dialect::gcc).macros, Words{"-DL=a,b"});
  EXPECT_EQ(parse("-O 3").host_optimization, 3);
  EXPECT_EQ(parse("-O").host_optimization, 1);
}

TEST_F(Flags, KeepsOnlyTheHostFlagsThatChangeAProgramsMeaning) {
  const Request request =
      parse("-Xcompiler '-O2 -isystem x -DH' -Xcompiler=-Wall,-Werror,-fno-rtti,-fipa-pta,-march=native");
  EXPECT_EQ(request.host_optimization, 2);
  EXPECT_EQ(request.system_folders, Words{"x"});
  EXPECT_EQ(request.macros, Words{"-DH"});
  EXPECT_EQ(request.language_flags, Words{"-fno-rtti"});
  EXPECT_EQ(request.host_flags, Words{"-march=native"});
  EXPECT_EQ(request.warning_flags, Words{});
}

TEST_F(Flags, PassesOverWhatOnlySteersNvidiasTools) {
  EXPECT_EQ(linker_words("-Xptxas -v -ccbin g++ -Werror all-warnings -lineinfo --use_fast_math -m64 -t0 -Werror"),
            Words{"a.cu"});
}

TEST_F(Flags, KeepsTheLinkersOrderAndDropsTheToolkitsLibraries) {
  EXPECT_EQ(linker_words("-lm -lcudart_static,cublas /opt/cuda/libcudart.so.13 -Xlinker -rpath,/x -lcublas_helpers"),
            (Words{"-lm", "-Xlinker", "-rpath", "-Xlinker", "/x", "-lcublas_helpers", "a.cu"}));
}

TEST_F(Flags, ReadsOptionsFiles) {
  touch("flags.rsp", "\xEF\xBB\xBF-I\"with space\"\r\n-dc\r\n");
  const Request request = parse("--options-file flags.rsp");
  EXPECT_EQ(request.include_folders, Words{"with space"});
  EXPECT_TRUE(request.relocatable);
  touch("loop.rsp", "-optf loop.rsp");
  EXPECT_EQ(refusal("@loop.rsp"), "64 the options file 'loop.rsp' includes itself");
}

TEST_F(Flags, AppliesTheLanguageToSourcesBeforeItAndNotToObjects) {
  touch("b.cpp");
  touch("c.o");
  const Request request = parse("b.cpp c.o -x cu");
  EXPECT_EQ(request.inputs[0].language, Language::cuda);
  EXPECT_EQ(request.inputs[1].language, Language::none);
}

TEST_F(Flags, DropsARealToolkitAndPutsAProjectsThrustBehindTheBackEnd) {
  touch("toolkit/cuda_runtime.h");
  touch("toolkit/crt/host_config.h");
  touch("vendored/thrust/version.h");
  const Request request = parse("-Itoolkit -isystem toolkit -Ivendored -Iown");
  EXPECT_EQ(request.include_folders, Words{"own"});
  EXPECT_EQ(request.system_folders, Words{});
  EXPECT_EQ(request.cccl_folders, Words{fs::canonical("vendored")});
}

TEST_F(Flags, NamesWhatIsWrong) {
  EXPECT_EQ(refusal("-arch=gfx90a"), "64 unsupported GPU architecture 'gfx90a'; try -arch=sm_90");
  EXPECT_NO_THROW(parse("-gencode arch=compute_30,code=sm_30"));
  EXPECT_EQ(refusal("-rdc=maybe"), "64 expected true or false, not 'maybe'");
  EXPECT_EQ(refusal("-D ''"), "64 '-D' needs a macro's name");
  EXPECT_EQ(refusal("-frobnicate"), "64 unknown option '-frobnicate'; see 'warpsan --help'");
  EXPECT_EQ(refusal("-forward-unknown-to-host-compiler -frobnicate"), "accepted");
  EXPECT_EQ(refusal("-ptx"), "69 -ptx asks for GPU code, and warpsan compiles for the CPU only");
  EXPECT_EQ(refusal("--cccl ."),
            "64 --cccl needs 1, 2, 3 or a folder that holds thrust/, cub/ and cuda/, and '.' does not");
}

TEST_F(Flags, PrecompilesThrustOnlyWhenNothingCouldConfigureIt) {
  const std::string include = "#include <thrust/device_vector.h>\n";
  touch("own/config.h");
  const Request request = parse("-Iown");
  EXPECT_TRUE(begins_by_including("thrust/device_vector.h",
                                  "/* a */ // b\r\n#include <vector>\n#include <thrust/sort.h>\n" + include, request));
  for (const char* before :
       {"#define THRUST_DEBUG\n", "#include \"x.h\"\n", "#include <config.h>\n", "#if 0\n", "// "}) {
    EXPECT_FALSE(begins_by_including("thrust/device_vector.h", before + include, request)) << before;
  }
  EXPECT_EQ(macros_for_headers(parse("-DN=4 -DNDEBUG -D_GLIBCXX_DEBUG -Dmalloc=mine")),
            (Words{"-DNDEBUG", "-D_GLIBCXX_DEBUG", "-Dmalloc=mine"}));
  EXPECT_TRUE(is_shadowed({"/usr/include/config.h"}, request));
  EXPECT_FALSE(is_shadowed({"/usr/include/math.h"}, request));
}

TEST(Rules, KeepAwkwardPaths) {
  const Words paths = {"a b.cu", "cost$.h", "#1.h", "c:d.h"};
  EXPECT_EQ(parse_rule(format_rule("x y.o", paths, true)), paths);
}

TEST(Shell, ReadsBackWhatWasQuoted) {
  const Words words = {"plain", "", "two words", "it's", "$(x) `y` \"z\" \\"};
  EXPECT_EQ(split_words(join_for_shell(words), WordSyntax::shell), words);
}

TEST(FixIts, JoinsTheBracketsOfLaunchesOnly) {
  EXPECT_EQ(apply_fix_its("k<T> << <a >> 1, b >> > (x); k< < <1, 2> > >(y);"),
            "k<T> <<< a >> 1, b >>>  (x); k <<< 1, 2 >>> (y);");
  for (const char* same :
       {"k<<<1, 2>>>(x);", "operator<< <A<B<C> > >(x);", "// k << <1, 2 >> > (x);", "\"<< <1>> >(\""}) {
    EXPECT_EQ(apply_fix_its(same), same);
  }
}

TEST(FixIts, DoublesThePercentSignOfRegistersOnly) {
  EXPECT_EQ(apply_fix_its(R"(asm volatile("mov %0, %laneid;" "add %n1, %%tid.x, %p;" : "=r"(a % b)); f("%lu");)"),
            R"(asm volatile("mov %0, %%laneid;" "add %n1, %%tid.x, %%p;" : "=r"(a % b)); f("%lu");)");
  EXPECT_EQ(apply_fix_its(R"(asm("mov r, %laneid;");)"), R"(asm("mov r, %laneid;");)");
}

TEST(FixIts, SeeThroughCommentsLiteralsAndLineSplices) {
  EXPECT_EQ(apply_fix_its("\xEF\xBB\xBF#define GO k << \\\r\n <1'0, ';'> /* ; */ >> ()"),
            "\xEF\xBB\xBF#define GO k <<< \\\r\n 1'0, ';' /* ; */ >>> ()");
  for (const char* same : {"u8R\"x(\" k << <1, 2>> >() \")x\"", "// goes on \\\n k << <1, 2>> >()"}) {
    EXPECT_EQ(apply_fix_its(same), same);
  }
}

// Runs the real clang, so these tests also show that its diagnostic ids are the ones that warpsan was built with.
class CompileErrors : public Flags {
 protected:
  static ClangOutput compile(const std::string& source) {
    touch("a.cu",
          "#define __device__ __attribute__((device))\n#define __global__ __attribute__((global))\n" + source + "\n");
    fs::remove("log");
    Words command = {installation::clang(), "-fsyntax-only", "-fcolor-diagnostics", "-nostdinc", "a.cu"};
    append(command, {"--cuda-host-only", "-nocudainc", "-nocudalib", "--cuda-path=/nonexistent"});
    append(command, diagnostic_log_flags("log"));
    EXPECT_EQ(execute({.command = command, .errors = "text"}).status, 1) << source;
    return {read_file("text"), read_file("log")};
  }

  static int status_for(const std::string& source) { return explain_compile_errors(compile(source), {}).status; }
};

TEST_F(CompileErrors, BlameWarpsanOnlyForWhatTheToolkitHas) {
  EXPECT_EQ(status_for("#include <cusparse.h>"), 69);
  EXPECT_EQ(status_for("cudnnHandle_t handle;"), 69);
  EXPECT_EQ(status_for("int cudaMemset3D(); int a = cudaMemset4D();"), 69);
  EXPECT_EQ(status_for("texture<float> image;"), 69);
  EXPECT_EQ(status_for("namespace cooperative_groups {} int a = cooperative_groups::this_multi_grid();"), 69);
  EXPECT_EQ(status_for("int cudaFree(void*); __global__ void k() { cudaFree(nullptr); }"), 69);
  EXPECT_EQ(status_for("int mine(); __global__ void k() { mine(); }"), 65);
  EXPECT_EQ(status_for("#include \"cuda_utils.h\""), 65);
  EXPECT_EQ(status_for("int a = cudaCheckErrors();"), 65);
  EXPECT_EQ(status_for("int cudaMalloc(); int a = cudaMaloc();"), 65);
  EXPECT_EQ(status_for("int a = current;"), 65);
}

TEST_F(CompileErrors, AreKnownByIdAndNotByTheirWords) { EXPECT_EQ(status_for("#error 'cudnn.h' file not found"), 65); }

TEST_F(CompileErrors, AreFixedInsideTheMacroThatCausedThem) {
  const ClangOutput output =
      compile("#define LOW(p) (int)p\n#warning <&\"\xE9\">\nint low(void* p) { return LOW(p); }");
  EXPECT_TRUE(contains(apply_fix_its(read_file("a.cu"), "a.cu", compile_errors(output)), "(int)(unsigned long)p\n"));
}

TEST_F(CompileErrors, SayWhenAnotherThrustIsNeeded) {
  const auto advises = [](const std::string& member, const Request& request) {
    return contains(
        explain_compile_errors(compile("namespace thrust {} int a = thrust::" + member + ";"), request).text, "--cccl");
  };
  Request with_cccl;
  with_cccl.cccl_folders = {"/cccl"};
  EXPECT_TRUE(advises("reduce_into", {}));
  EXPECT_TRUE(advises("unary_function", with_cccl));
  EXPECT_FALSE(advises("srot", with_cccl));

  // The chosen version lacks the header, so the system's was found, which does not fit the rest.
  const ClangOutput mixed = compile("#line 9 \"/usr/include/thrust/async/copy.h\"\nevent done;");
  EXPECT_TRUE(contains(explain_compile_errors(mixed, with_cccl).text, "leave --cccl out"));
  EXPECT_FALSE(contains(explain_compile_errors(mixed, {}).text, "--cccl"));
}

}  // namespace
}  // namespace warpsan::driver
