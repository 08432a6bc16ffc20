#include "core/isolation/helper/helper.h"

int main(int argc, char** argv)
{
    return paddock::isolation::runHelper(argc == 2 ? argv[1] : "", paddock::isolation::setupSteps());
}
